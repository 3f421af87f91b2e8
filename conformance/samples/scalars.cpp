#include "plugboard/conformance/samples/scalars.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include <fmt/core.h>

#include "plugboard/conformance/samples/pattern.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"
#include "plugboard/wire/utf8.hpp"

namespace plugboard::conformance {
namespace {

using wire::JsonView;

constexpr std::size_t kLongestText = 32 * 1024;

// Hosts and addresses are those kept for examples, so a tool that uses one reaches nobody.
constexpr std::pair<std::string_view, std::string_view> kFormats[] = {{"date", "2024-02-29"},
                                                                      {"date-time", "2024-02-29T12:30:00Z"},
                                                                      {"time", "12:30:00Z"},
                                                                      {"duration", "PT1S"},
                                                                      {"email", "someone@example.invalid"},
                                                                      {"hostname", "example.invalid"},
                                                                      {"uri", "https://example.invalid/a"},
                                                                      {"url", "https://example.invalid/a"},
                                                                      {"uri-reference", "https://example.invalid/a"},
                                                                      {"ipv4", "192.0.2.1"},
                                                                      {"ipv6", "2001:db8::1"},
                                                                      {"uuid", "123e4567-e89b-42d3-a456-426614174000"}};

// Filled up or cut to between `least` and `most` characters.
std::string fitted(std::string text, std::size_t least, std::size_t most) {
  while (wire::count_characters(text) > most) {
    while (wire::continues_character(text.back())) text.pop_back();
    text.pop_back();
  }
  return text.append(least - std::min(least, wire::count_characters(text)), 'a');
}

// Authors often list a string's values only in its description, as in "start | pause" or "'upper', 'lower' or 'title'".
// Only plain words are taken, so never a path or an address.
std::vector<std::string> words_listed_in(std::string description) {
  constexpr std::size_t kLongestDescription = 1000;
  constexpr std::size_t kMostWords = 16;
  static const std::regex decoration(R"(["'`]| ?\([^)|,]*\))");
  static const std::regex list(R"(\b[A-Za-z][\w-]*(( ?[|,] ?(or )?| or | / )[A-Za-z][\w-]*)+)");
  static const std::regex word(R"([A-Za-z][\w-]*)");
  description.resize(std::min(description.size(), kLongestDescription));
  const std::string text = std::regex_replace(description, decoration, "");
  std::vector<std::string> words;
  for (std::sregex_iterator found(text.begin(), text.end(), list); found != std::sregex_iterator(); ++found) {
    std::copy_if(std::sregex_token_iterator((*found)[0].first, (*found)[0].second, word), std::sregex_token_iterator(),
                 std::back_inserter(words), [](const std::string& each) { return each != "or"; });
  }
  words.resize(std::min(words.size(), kMostWords));
  return words;
}

bool is_whole(double number) { return number == std::floor(number); }

bool has_type(JsonView value, JsonView type) {
  if (type.is_array()) return std::ranges::any_of(type.elements(), [&](JsonView one) { return has_type(value, one); });
  if (type.equals("string")) return value.is_string();
  if (type.equals("number")) return value.is_number();
  if (type.equals("integer")) return value.is_number() && is_whole(value.number().value_or(0));
  if (type.equals("boolean")) return value.is_boolean();
  if (type.equals("array")) return value.is_array();
  if (type.equals("object")) return value.is_object();
  return !type.equals("null") || value.is_null();
}

bool is_in_range(const Schema& schema, double number) {
  const double steps = number / schema["multipleOf"].number().value_or(0);
  return number >= schema["minimum"].number().value_or(-HUGE_VAL) &&
         number <= schema["maximum"].number().value_or(HUGE_VAL) &&
         number > schema["exclusiveMinimum"].number().value_or(-HUGE_VAL) &&
         number < schema["exclusiveMaximum"].number().value_or(HUGE_VAL) && (!std::isfinite(steps) || is_whole(steps));
}

}  // namespace

Samples string_samples(const Schema& schema) {
  const std::size_t least = schema.count("minLength", 0);
  const std::size_t most = schema.count("maxLength", SIZE_MAX);
  for (const auto& [format, text] : kFormats) {
    if (schema["format"].equals(format)) return {wire::json_string(text)};
  }
  Samples samples;
  if (least > kLongestText) return samples;
  if (const JsonView pattern = schema["pattern"]; pattern.is_string()) {
    for (const std::size_t extra : {std::size_t{1}, std::size_t{0}, least, least - std::min<std::size_t>(least, 1)}) {
      if (const auto text = text_matching(pattern.string(), extra)) samples.push_back(wire::json_string(*text));
    }
    return samples;
  }
  for (const std::string& word : words_listed_in(schema["description"].string()))
    samples.push_back(wire::json_string(word));
  for (const std::string_view text : {std::string_view("sample"), kNonAscii, {"a \"b\" \\ %s {c}\n\u2028<d>"}, {""}})
    samples.push_back(wire::json_string(fitted(std::string(text), least, most)));
  if (most <= kLongestText) samples.push_back(wire::json_string(fitted("", most, most)));
  return samples;
}

std::optional<std::string> sample_suggested_by(std::string_view name, const Schema& schema) {
  const auto is_stated = [&](std::string_view keyword) { return schema[keyword].has_value(); };
  constexpr std::string_view kNarrower[] = {"format", "pattern", "enum", "const", "default", "anyOf", "oneOf"};
  if (!schema["type"].equals("string") || std::ranges::any_of(kNarrower, is_stated)) return std::nullopt;
  const std::string_view last_word = name.substr(name.rfind('_') + 1);
  for (const auto& [format, text] : kFormats) {
    if (last_word == format) return wire::json_string(text);
  }
  return last_word == "json" || name.starts_with("json_") ? std::optional(wire::json_string("{}")) : std::nullopt;
}

Samples number_samples(const Schema& schema, bool only_integers) {
  const double step = schema["multipleOf"].number().value_or(1);
  std::vector<double> numbers{step, 0, -step, 0.5};
  const auto low = schema["minimum"].number() ? schema["minimum"].number() : schema["exclusiveMinimum"].number();
  const auto high = schema["maximum"].number() ? schema["maximum"].number() : schema["exclusiveMaximum"].number();
  // Each bound, and the nearest multiple inside it.
  if (low) numbers.insert(numbers.end(), {*low, (std::floor(*low / step) + 1) * step});
  if (high) numbers.insert(numbers.end(), {*high, (std::ceil(*high / step) - 1) * step});
  if (low && high && !only_integers) numbers.push_back(*low / 2 + *high / 2);

  constexpr double kLargestExactInteger = 9007199254740991;
  Samples samples;
  for (const double number : numbers) {
    if (std::abs(number) <= kLargestExactInteger && (is_whole(number) || !only_integers))
      samples.push_back(fmt::format("{}", number + 0.0));  // The sum turns -0 into 0.
  }
  return samples;
}

bool fits_bounds(const Schema& schema, JsonView value) {
  if (!has_type(value, schema["type"])) return false;
  if (value.is_number()) return is_in_range(schema, value.number().value_or(0));
  const auto is_within = [&](std::size_t size, std::string_view least, std::string_view most) {
    return size >= schema.count(least, 0) && size <= schema.count(most, SIZE_MAX);
  };
  if (value.is_string()) return is_within(wire::count_characters(value.string()), "minLength", "maxLength");
  if (value.is_array()) return is_within(value.elements().size(), "minItems", "maxItems");
  return true;
}

}  // namespace plugboard::conformance
