#pragma once

#include <vector>

#include "base/random.h"

namespace ikada::faults {

// Deals each card once before it deals any again, so that a short run meets them all.
template <class Card>
class Deck {
 public:
  Deck(std::initializer_list<Card> cards) : cards_(cards) {}

  const Card& deal(Random& random) {
    if (left_ == 0) left_ = cards_.size();
    const size_t drawn = random.below(left_--);
    std::swap(cards_[drawn], cards_[left_]);
    return cards_[left_];
  }

 private:
  std::vector<Card> cards_;
  size_t left_ = 0;
};

}  // namespace ikada::faults
