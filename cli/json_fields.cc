#include "cli/json_fields.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/exit.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

// More than any object needs.
constexpr size_t kMaxFields = 16;

std::string unexpected_field(std::string_view name) {
  return fmt::format(R"(unexpected field "{}")", shortened(name));
}

// To keep only the last of the two could drop a guard unseen.
std::string repeated_field(std::string_view name) {
  return fmt::format(R"(the field "{}" comes twice in one object)", shortened(name));
}

// Takes the parser's events. Without `lists`, the text is itself the only object.
class Reader final : public nlohmann::json::json_sax_t {
 public:
  using Visitor = std::function<void(std::string_view list, Fields&)>;

  Reader(std::span<const std::string_view> lists, const Visitor& visit)
      : lists_(lists), visit_(visit) {}

  void read(std::string_view text) {
    // The parser would take a zero byte for the end, and ignore the rest.
    if (text.contains('\0')) refuse("not JSON in UTF-8: it has a zero byte");
    nlohmann::json::sax_parse(text, this);
  }

  bool null() override { return scalar({}, "null"); }
  bool boolean(bool value) override { return scalar(value, "a boolean"); }
  bool number_integer(int64_t value) override { return scalar(value, "a number"); }
  bool number_unsigned(uint64_t value) override { return scalar(value, "a number"); }
  bool number_float(double /*value*/, const std::string& /*text*/) override {
    return scalar({}, "a number");
  }
  bool string(std::string& value) override { return scalar(std::move(value), "a string"); }
  bool binary(binary_t& /*value*/) override { misplaced("binary"); }

  bool key(std::string& name) override {
    name_ = name;
    if (within_ == Within::kObject) return true;
    if (!std::ranges::contains(lists_, name)) refuse(unexpected_field(name));
    if (std::ranges::contains(seen_lists_, name)) refuse(repeated_field(name));
    return true;
  }

  bool start_object(size_t /*size*/) override {
    if (within_ == Within::kNothing && !lists_.empty()) return enter(Within::kLists);
    if (within_ == Within::kList) {
      object_ = Fields(place());
    } else if (within_ != Within::kNothing) {
      misplaced("an object");
    }
    return enter(Within::kObject);
  }

  bool end_object() override {
    if (within_ != Within::kObject) return true;
    visit_(lists_.empty() ? std::string_view() : seen_lists_.back(), object_);
    ++position_;
    return enter(Within::kList);
  }

  bool start_array(size_t /*size*/) override {
    if (within_ != Within::kLists) misplaced("a list");
    seen_lists_.push_back(name_);
    position_ = 0;
    return enter(Within::kList);
  }

  bool end_array() override { return enter(Within::kLists); }

  bool parse_error(size_t /*byte*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // Its message starts with an id. A lone object's line is for the caller to name.
    const std::string_view lead = lists_.empty() ? "at line 1, " : "parse error at ";
    std::string_view why = error.what();
    if (const size_t at = why.find(lead); at != std::string_view::npos) {
      why.remove_prefix(at + lead.size());
    }
    refuse("not JSON: " + shortened(why));
  }

 private:
  enum class Within : uint8_t { kNothing, kLists, kList, kObject };

  bool enter(Within within) { return within_ = within, true; }
  std::string place() const { return fmt::format("{}[{}]", seen_lists_.back(), position_); }

  bool scalar(Fields::Scalar value, std::string_view kind) {
    if (within_ != Within::kObject) misplaced(kind);
    object_.add(std::move(name_), std::move(value));
    return true;
  }

  [[noreturn]] void misplaced(std::string_view kind) const {
    if (within_ == Within::kLists) refuse(fmt::format(R"("{}" must be a list)", name_));
    if (within_ == Within::kObject) {
      object_.reject(fmt::format(R"("{}" must not be {})", shortened(name_), kind));
    }
    Fields(within_ == Within::kList ? place() : "")
        .reject(fmt::format("expected an object, not {}", kind));
  }

  std::span<const std::string_view> lists_;
  const Visitor& visit_;
  Within within_ = Within::kNothing;
  std::vector<std::string> seen_lists_;
  size_t position_ = 0;
  std::string name_;  // of the field whose value comes next
  Fields object_;
};

}  // namespace

void Fields::add(std::string name, Scalar value) {
  if (has(name)) reject(repeated_field(name));
  if (fields_.size() == kMaxFields) reject("the object has too many fields");
  fields_.push_back({std::move(name), std::move(value)});
}

bool Fields::has(std::string_view name) const {
  return std::ranges::contains(fields_, name, &Field::name);
}

std::optional<Fields::Scalar> Fields::take(std::string_view name) {
  const auto field = std::ranges::find(fields_, name, &Field::name);
  if (field == fields_.end()) return std::nullopt;
  Scalar value = std::move(field->value);
  fields_.erase(field);
  return value;
}

Fields::Scalar Fields::require(std::string_view name) {
  if (!has(name)) reject(fmt::format(R"("{}" is missing)", name));
  return *take(name);
}

std::string Fields::text(std::string_view name) {
  Scalar value = require(name);
  if (auto* text = std::get_if<std::string>(&value)) return std::move(*text);
  reject(fmt::format(R"("{}" must be a string)", name));
}

template <class Integer>
Integer Fields::number(std::string_view name) {
  const Scalar value = require(name);
  const auto fits = [](const auto* given) { return given && std::in_range<Integer>(*given); };
  if (const auto* given = std::get_if<uint64_t>(&value); fits(given)) return *given;
  if (const auto* given = std::get_if<int64_t>(&value); fits(given)) return *given;
  reject(fmt::format(R"("{}" must be a whole number from {} to {})", name,
                     std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max()));
}

int64_t Fields::signed_number(std::string_view name) { return number<int64_t>(name); }
uint64_t Fields::unsigned_number(std::string_view name) { return number<uint64_t>(name); }

void Fields::finish() const {
  if (!fields_.empty()) reject(unexpected_field(fields_.front().name));
}

void Fields::reject(const std::string& why) const {
  refuse(place_.empty() ? why : place_ + ": " + why);
}

Fields read_object(std::string_view line) {
  Fields only;
  Reader({}, [&](std::string_view, Fields& object) { only = std::move(object); }).read(line);
  return only;
}

void read_lists(std::string_view text, std::span<const std::string_view> names,
                const std::function<void(std::string_view list, Fields&)>& visit) {
  Reader(names, visit).read(text);
}

std::string shortened(std::string_view text) {
  constexpr size_t kShownBytes = 200;
  return escaped(text.substr(0, kShownBytes)) + (text.size() > kShownBytes ? "..." : "");
}

}  // namespace ikada::cli
