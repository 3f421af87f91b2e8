#include "plugboard/process/secrets/fingerprints.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <string>

#include "plugboard/process/secrets/readings.hpp"

namespace plugboard::process {
namespace {

// What is kept of a secret's start, for where only that is quoted.
constexpr std::size_t kStartBytes = 8;
constexpr std::size_t kLongestCutQuote = 512;

std::uint64_t hash_of(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }
std::uint64_t hash_of_start(std::string_view bytes) { return ~hash_of(bytes.substr(0, kStartBytes)); }

std::uint32_t first_four(const char* bytes) {
  static_assert(kShortestSecret == sizeof(std::uint32_t));
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Knuth's multiplicative hash. Its top 12 bits are a place in `may_be_start_`.
std::size_t slot_of(std::uint32_t word) { return (word * 2654435761U) >> 20; }

// Adds what `search` finds in each other reading of the text, which starts at `offset`.
template <typename Search>
void find_disguised(std::string_view text, std::size_t offset, const Search& search, Spans& found) {
  const PlainReading plain(text);
  const auto note = [&](Span in_plain) {
    const Span part = plain.in_original(in_plain);
    // Neighbouring words may spell a short one by chance.
    const bool is_chance =
        in_plain.size() < kShortestLikelySecret && part.in(text).find_first_of(kWhiteSpace) != std::string_view::npos;
    if (!is_chance) found.push_back({offset + part.begin, offset + part.end});
  };
  if (plain.text().size() < text.size()) std::ranges::for_each(search(plain.text()), note);
  for (const Radix radix : {Radix::hex, Radix::base64}) {
    const std::size_t characters_in_group = radix == Radix::hex ? 2 : 4;
    for (std::size_t skipped = 0; skipped < std::min(characters_in_group, plain.text().size()); ++skipped) {
      for (const Span decoded : search(decode_all(std::string_view(plain.text()).substr(skipped), radix))) {
        const Span encoded = in_encoded(decoded, radix);
        note({skipped + encoded.begin, skipped + encoded.end});
      }
    }
  }
}

}  // namespace

void Fingerprints::add(std::string_view secret) {
  constexpr std::size_t kLongestTakenApart = 16 * 1024;
  constexpr std::size_t kShortestWord = 16;
  const std::string_view head = secret.substr(0, kLongestTakenApart);
  if (sizes_.size() >= kMaxKept && !sizes_.contains(hash_of(secret.substr(0, kHashedBytes)))) {
    std::size_t longest = kShortestSecret;
    for (const Span word : parts_of(head, kWhiteSpace)) longest = std::max(longest, word.size());
    shortest_late_word_ = std::min(shortest_late_word_, longest);
    return;
  }
  const bool has_new_start = add_spelling(secret);
  // One that is longer than its hashed start may be new although that is known, and so may its lines.
  if (!has_new_start && (secret.size() <= kHashedBytes || sizes_.size() >= kMaxKept)) return;
  if (secret.size() > kStartBytes) sizes_.emplace(hash_of_start(secret), 0);
  add_spelling(PlainReading(head).text());
  // An HTML form writes a space as "+".
  std::string in_a_form(head);
  std::ranges::replace(in_a_form, ' ', '+');
  add_spelling(PlainReading(in_a_form).text());
  // A logger puts its prefix in front of each line of a key, and a token may show without its "Bearer" or "sid=".
  for (const Span line : parts_of(head, "\r\n")) {
    if (line.size() >= kShortestLikelySecret) add_spelling(line.in(head));
  }
  for (const Span word : parts_of(head, " \t\r\n=;\"")) {
    if (word.size() >= kShortestWord) add_spelling(word.in(head));
  }
}

// False if its hash is already known, with a size at least as great.
bool Fingerprints::add_spelling(std::string_view spelling) {
  if (spelling.size() < kShortestSecret) return false;
  const std::string_view hashed = spelling.substr(0, kHashedBytes);
  may_be_start_.set(slot_of(first_four(hashed.data())));
  lengths_to_try_[first_four(hashed.data())] |= std::uint64_t{1} << (hashed.size() - 1);
  std::size_t& size = sizes_[hash_of(hashed)];
  if (size >= spelling.size()) return false;
  size = spelling.size();
  return true;
}

void Fingerprints::find(std::string_view text, Spans& found) const {
  // A reading takes ten times the memory of its text.
  constexpr std::size_t kWindowBytes = 256 * 1024;
  constexpr std::size_t kOverlapBytes = 32 * 1024;
  if (text.size() < kShortestSecret) return;
  std::ranges::copy(find_whole(text), std::back_inserter(found));
  for (std::size_t at = 0; at < text.size(); at += kWindowBytes)
    find_disguised(text.substr(at, kWindowBytes + kOverlapBytes), at, std::bind_front(&Fingerprints::find_whole, this),
                   found);
  find_cut_short(text, found);
  if (shortest_late_word_ != SIZE_MAX) find_long_words(text, found);
}

Spans Fingerprints::find_whole(std::string_view text) const {
  Spans found;
  for (std::size_t at = 0; at + kShortestSecret <= text.size(); ++at) {
    if (!may_be_start_[slot_of(first_four(&text[at]))]) continue;
    const auto start = lengths_to_try_.find(first_four(&text[at]));
    if (start == lengths_to_try_.end()) continue;
    for (std::uint64_t lengths = start->second; lengths != 0; lengths &= lengths - 1) {
      const std::size_t length = std::countr_zero(lengths) + 1;
      if (at + length > text.size()) break;
      const auto known = sizes_.find(hash_of(text.substr(at, length)));
      if (known == sizes_.end()) continue;
      const std::size_t end = std::min(text.size(), at + known->second);
      if (!found.empty() && at < found.back().end) {
        found.back().end = std::max(found.back().end, end);
      } else {
        found.push_back({at, end});
      }
    }
  }
  return found;
}

void Fingerprints::find_cut_short(std::string_view text, Spans& found) const {
  for (const std::string_view mark : {"...", "…"}) {
    std::size_t searched = 0;
    for (std::size_t cut = text.find(mark); cut != std::string_view::npos; cut = text.find(mark, searched)) {
      std::string_view word = last_bytes(text.substr(searched, cut - searched), kLongestCutQuote);
      searched = cut + mark.size();
      word.remove_prefix(word.find_last_of(kWhiteSpace) + 1);
      if (word.size() < kStartBytes) continue;
      const std::size_t offset = cut - word.size();
      for (const Span rest : find_start(word)) found.push_back({offset + rest.begin, cut});
      find_disguised(word, offset, std::bind_front(&Fingerprints::find_start, this), found);
    }
  }
}

// From the first place where a secret seems to start, to the end.
Spans Fingerprints::find_start(std::string_view text) const {
  for (std::size_t at = 0; at + kStartBytes <= text.size(); ++at) {
    if (may_be_start_[slot_of(first_four(&text[at]))] && sizes_.contains(hash_of_start(text.substr(at))))
      return {{at, text.size()}};
  }
  return {};
}

void Fingerprints::find_long_words(std::string_view text, Spans& found) const {
  for (const Span word : parts_of(text, kWhiteSpace)) {
    if (word.size() >= shortest_late_word_) found.push_back(word);
  }
}

}  // namespace plugboard::process
