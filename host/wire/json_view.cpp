#include "plugboard/wire/json_view.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/core.h>

#include "plugboard/wire/json_parts.hpp"
#include "plugboard/wire/json_string.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::wire {
namespace {

constexpr std::size_t kUsualMembers = 8;

template <typename Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

std::map<std::string, JsonView> by_key(JsonView object) {
  std::map<std::string, JsonView> members;
  for (const auto& [key, value] : object.members()) members[key.string()] = value;
  return members;
}

}  // namespace

std::string_view describe(JsonKind kind) {
  switch (kind) {
    case JsonKind::null: return "null";
    case JsonKind::boolean: return "a boolean";
    case JsonKind::number: return "a number";
    case JsonKind::string: return "a string";
    case JsonKind::array: return "an array";
    case JsonKind::object: return "an object";
    case JsonKind::absent: break;
  }
  return "absent";
}

std::string_view JsonView::trimmed(std::string_view text) {
  while (!text.empty() && is_json_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_json_space(text.back())) text.remove_suffix(1);
  return text;
}

JsonKind JsonView::kind() const {
  if (text_.empty()) return JsonKind::absent;
  switch (text_.front()) {
    case '{': return JsonKind::object;
    case '[': return JsonKind::array;
    case '"': return JsonKind::string;
    case 'n': return JsonKind::null;
    case 't':
    case 'f': return JsonKind::boolean;
    default: return JsonKind::number;
  }
}

std::string JsonView::string() const { return is_string() ? unescape(string_body(text_)) : std::string(); }

bool JsonView::has_escaped_text(std::string_view text) const {
  constexpr std::size_t kLongestEscape = 6;
  const std::string_view body = string_body(text_);
  if (body.size() > kLongestEscape * text.size()) return false;
  return body.find('\\') != std::string_view::npos && unescape(body) == text;
}

std::optional<std::int64_t> JsonView::integer() const { return parse_whole<std::int64_t>(text_); }

std::optional<double> JsonView::number() const { return is_number() ? parse_whole<double>(text_) : std::nullopt; }

JsonView JsonView::operator[](std::string_view key) const { return pick(key)[0]; }

void JsonView::pick_into(std::span<const std::string_view> keys, std::span<JsonView> values) const {
  if (!is_object()) return;
  for_each_member(*this, [&](JsonView key, JsonView value) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (key.equals(keys[i])) values[i] = value;
    }
    return true;
  });
}

std::vector<JsonMember> JsonView::members() const {
  std::vector<JsonMember> all;
  if (!is_object() || text_ == "{}") return all;
  all.reserve(kUsualMembers);
  for_each_member(*this, [&all](JsonView key, JsonView value) {
    all.push_back({key, value});
    return true;
  });
  return all;
}

std::vector<JsonView> JsonView::elements() const {
  std::vector<JsonView> all;
  if (!is_array()) return all;
  for_each_part(*this, [&all](JsonView value) {
    all.push_back(value);
    return true;
  });
  return all;
}

bool same_value(JsonView left, JsonView right) {
  if (left.raw() == right.raw()) return true;
  if (left.kind() != right.kind()) return false;
  if (left.is_string()) {
    return unescape(string_body(left.raw()), LoneSurrogates::keep) ==
           unescape(string_body(right.raw()), LoneSurrogates::keep);
  }
  if (left.is_array()) return std::ranges::equal(left.elements(), right.elements(), same_value);
  const auto same_member = [](const auto& a, const auto& b) {
    return a.first == b.first && same_value(a.second, b.second);
  };
  return left.is_object() && std::ranges::equal(by_key(left), by_key(right), same_member);
}

std::string describe(JsonView value) { return value.present() ? printable(value.raw(), 80) : "absent"; }

std::string must_be(std::string_view name, std::string_view expected, JsonView value) {
  return fmt::format(R"("{}" must be {}, but is {})", name, expected, describe(value));
}

}  // namespace plugboard::wire
