#include "plugboard/wire/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "plugboard/wire/text.hpp"

namespace plugboard::wire {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

// `known` is not empty.
std::pair<std::string_view, std::size_t> nearest_with_distance(std::string_view word,
                                                               std::span<const std::string_view> known) {
  const auto distance = [start = word.substr(0, 128)](std::string_view other) { return edit_distance(start, other); };
  const std::string_view nearest = *std::ranges::min_element(known, {}, distance);
  return {nearest, distance(nearest)};
}

}  // namespace

std::optional<std::string_view> likely_meant(std::string_view word, std::span<const std::string_view> known) {
  if (known.empty()) return std::nullopt;
  const auto [nearest, distance] = nearest_with_distance(word, known);
  if (distance == 0 || distance > 2) return std::nullopt;
  return nearest;
}

std::string suggest(std::string_view word, std::span<const std::string_view> known) {
  if (known.empty()) return "";
  const auto [nearest, distance] = nearest_with_distance(word, known);
  constexpr std::size_t kListable = 16;
  if (distance <= std::max<std::size_t>(2, word.size() / 3) || known.size() > kListable) {
    return fmt::format(" (did you mean \"{}\"?)", nearest);
  }
  return fmt::format(" (expected one of: {})", fmt::join(known, ", "));
}

}  // namespace plugboard::wire
