#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

#include "plugboard/process/secrets/span.hpp"

namespace plugboard::process {

// Recognises any number of secrets by their hashes. The time for a text does not grow with their number, and nor, past
// a limit, does the memory.
class Fingerprints {
 public:
  // About 8 MB. A secret takes two as a rule.
  static constexpr std::size_t kMaxKept = 400'000;

  void add(std::string_view secret);
  // Also where one is escaped, in base64 or hex, broken by white space, or cut short by "...".
  void find(std::string_view text, Spans& found) const;

 private:
  // A longer secret is known by this much of its start, and by its length.
  static constexpr std::size_t kHashedBytes = 64;

  bool add_spelling(std::string_view spelling);
  [[nodiscard]] Spans find_whole(std::string_view text) const;
  void find_disguised(std::string_view text, std::size_t offset, Spans& found) const;
  void find_cut_short(std::string_view text, Spans& found) const;
  void find_long_words(std::string_view text, Spans& found) const;

  boost::unordered_flat_map<std::uint64_t, std::size_t> sizes_;  // By hash.
  // By a hash of the first bytes: bit N says that it is worth hashing N + 1 bytes.
  std::array<std::uint64_t, 256> lengths_to_try_{};
  // Once no more can be kept, every word is hidden that is as long as one of those that came too late.
  std::size_t shortest_late_word_ = SIZE_MAX;
};

}  // namespace plugboard::process
