#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "plugboard/wire/finding.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::wire {

struct JsonRules {
  int max_depth = 128;  // Arrays and objects open at once.
  bool unique_keys = false;
  bool portable = false;  // Refuses what `find_unportable` finds, as hosts written in Rust do.
};

// Checks that `text` is one JSON value in UTF-8, in one pass and without building a tree. It accepts all that the
// grammar allows, such as 1e999 and "\ud83d", which most libraries refuse.
//
// If the value is an object, `values[i]` becomes its member `keys[i]`. After a finding, `values` holds the members
// that were complete by then, which is often enough to tell which call a bad reply was meant for.
[[nodiscard]] std::optional<Finding> scan(std::string_view text, JsonRules rules = {},
                                          std::span<const std::string_view> keys = {}, std::span<JsonView> values = {});

inline bool is_valid_json(std::string_view text) { return !scan(text); }
// A view of text from outside, which is absent if that is not JSON.
inline JsonView view_if_valid(std::string_view text) { return is_valid_json(text) ? JsonView(text) : JsonView(); }

// The first number beyond the range of a double, or lone surrogate escape, in text that `scan` has accepted.
[[nodiscard]] std::optional<Finding> find_unportable(std::string_view scanned_text);

}  // namespace plugboard::wire
