#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

#include "plugboard/process/secrets/span.hpp"

namespace plugboard::process {

// Recognises any number of secrets by their hashes. The time for a text does not grow with their number, and nor, past
// a limit, does the memory.
class Fingerprints {
 public:
  // A secret takes two as a rule. With their starts, that is up to 12 MB.
  static constexpr std::size_t kMaxKept = 400'000;

  void add(std::string_view secret);
  // Also where one is escaped, in base64 or hex, broken by white space, or cut short by "...".
  void find(std::string_view text, Spans& found) const;

 private:
  // A longer secret is known by this much of its start, and by its length.
  static constexpr std::size_t kHashedBytes = 64;

  bool add_spelling(std::string_view spelling);
  [[nodiscard]] Spans find_whole(std::string_view text) const;
  void find_cut_short(std::string_view text, Spans& found) const;
  [[nodiscard]] Spans find_start(std::string_view text) const;
  void find_long_words(std::string_view text, Spans& found) const;

  boost::unordered_flat_map<std::uint64_t, std::size_t> sizes_;  // By hash.
  // By a secret's first four bytes: bit N says that it is worth hashing N + 1 bytes.
  boost::unordered_flat_map<std::uint32_t, std::uint64_t> lengths_to_try_;
  std::bitset<4096> may_be_start_;  // Spares most places that look-up.
  // Once no more can be kept, a later secret is known only by the length of its longest word. Every word of at
  // least that length is then hidden.
  std::size_t shortest_late_word_ = SIZE_MAX;
};

}  // namespace plugboard::process
