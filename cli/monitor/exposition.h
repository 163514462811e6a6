#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "base/histogram.h"

namespace ikada::monitor {

// Writes Prometheus's text format. Samples may come in any order, and each name gets "ikada_".
class Exposition {
 public:
  static constexpr const char* kContentType = "text/plain; version=0.0.4; charset=utf-8";

  using Labels = std::vector<std::pair<std::string_view, std::string>>;

  // The family of one name, under the labels that were in force when it was named.
  class Family {
   public:
    Family(std::string& text, std::string name, Labels labels)
        : text_(text), name_(std::move(name)), labels_(std::move(labels)) {}

    Family& add(uint64_t value, const Labels& labels = {}) {
      return sample("", labels, fmt::to_string(value));
    }
    Family& add(Duration value, const Labels& labels = {}) {
      return sample("", labels, in_seconds(value.count()));
    }
    Family& add(const SizeHistogram& sizes, const Labels& labels = {}) {
      return buckets(sizes, labels, [](uint64_t size) { return fmt::to_string(size); });
    }
    Family& add(const TimeHistogram& times, const Labels& labels = {}) {
      return buckets(times, labels, in_seconds);
    }

   private:
    static std::string in_seconds(uint64_t nanoseconds);
    Family& sample(std::string_view suffix, const Labels& labels, const std::string& value);

    template <class H>
    Family& buckets(const H& histogram, Labels labels, auto print) {
      sample("_sum", labels, print(histogram.sum));
      sample("_count", labels, fmt::to_string(histogram.count()));
      labels.emplace_back("le", "");
      for (uint64_t bucket = 0, total = 0; bucket < H::kBuckets; ++bucket) {
        labels.back().second = bucket + 1 < H::kBuckets ? print(H::bound(bucket)) : "+Inf";
        sample("_bucket", labels, fmt::to_string(total += histogram.counts[bucket]));
      }
      return *this;
    }

    std::string& text_;
    std::string name_;
    Labels labels_;
  };

  // For the families that are named from here on.
  void set_labels(Labels labels) { labels_ = std::move(labels); }

  Family counter(std::string_view name, std::string_view help) {
    return family(name, "counter", help);
  }
  Family gauge(std::string_view name, std::string_view help) { return family(name, "gauge", help); }
  Family histogram(std::string_view name, std::string_view help) {
    return family(name, "histogram", help);
  }

  std::string text() const;

 private:
  Family family(std::string_view name, std::string_view type, std::string_view help);

  Labels labels_;
  std::map<std::string, std::string> families_;
};

}  // namespace ikada::monitor
