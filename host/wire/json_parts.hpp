#pragma once

#include <string_view>
#include <utility>

#include "plugboard/wire/json_view.hpp"
#include "plugboard/wire/string_tracker.hpp"

// Goes through an array or an object that the scanner has accepted, in one pass and without allocating.
namespace plugboard::wire {

// `take` gets each value of an array, or the keys and values of an object in turn. It returns false to stop.
template <typename Take>
bool for_each_part(JsonView container, Take take) {
  const auto is_separator = [](auto byte) { return (byte == ',') | (byte == ':'); };
  const std::string_view text = container.raw();
  const char* part = text.data() + 1;
  StringTracker tracker;
  int depth = 0;
  for (std::size_t start = 0; start < text.size(); start += kBlockBytes) {
    const BlockOfText block(text, start);
    std::uint64_t ahead = ~tracker.strings_in(block);
    if (ahead == 0) continue;
    const std::uint64_t brackets = block.where(IsBracket());
    const std::uint64_t separators = block.where(is_separator);
    while (const std::uint64_t marks = ahead & (depth == 1 ? brackets | separators : brackets)) {
      const std::uint64_t first = marks & -marks;
      ahead &= -first << 1;
      const char* const mark = text.data() + start + std::countr_zero(first);
      if (first & brackets) depth += is_opening(*mark) ? 1 : -1;
      if ((first & brackets) && depth != 0) continue;
      const JsonView found({part, mark});
      if (found.present() && !take(found)) return false;
      if (depth == 0) return true;
      part = mark + 1;
    }
  }
  return true;
}

// `take` gets each key with its value.
template <typename Take>
bool for_each_member(JsonView object, Take take) {
  JsonView key;
  return for_each_part(object, [&](JsonView part) {
    if (key.present()) return take(std::exchange(key, {}), part);
    key = part;
    return true;
  });
}

}  // namespace plugboard::wire
