#include "plugboard/process/secrets/fingerprints.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "plugboard/process/secrets/readings.hpp"

namespace plugboard::process {
namespace {

// What is kept of a secret's start, for where only that is quoted.
constexpr std::size_t kStartBytes = 8;
constexpr std::size_t kLongestCutQuote = 512;

std::uint64_t hash_of(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }
std::uint64_t hash_of_start(std::string_view bytes) { return ~hash_of(bytes.substr(0, kStartBytes)); }

std::size_t slot_of(const char* first_bytes) {
  static_assert(kShortestSecret == sizeof(std::uint32_t));
  std::uint32_t word = 0;
  std::memcpy(&word, first_bytes, sizeof word);
  return (word * 2654435761U) >> 24;
}

Spans parts_of(std::string_view text, std::string_view separators) {
  Spans parts;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;) {
    parts.push_back({at, std::min(text.find_first_of(separators, at), text.size())});
    at = parts.back().end;
  }
  return parts;
}

}  // namespace

void Fingerprints::add(std::string_view secret) {
  constexpr std::size_t kLongestTakenApart = 16 * 1024;
  constexpr std::size_t kShortestWord = 16;
  const std::string_view head = secret.substr(0, kLongestTakenApart);
  if (sizes_.size() >= kMaxKept && !sizes_.contains(hash_of(secret.substr(0, kHashedBytes)))) {
    for (const Span word : parts_of(head, kWhiteSpace))
      shortest_late_word_ = std::min(shortest_late_word_, word.size());
    return;
  }
  // One that is longer than its hashed start may be new although that is known, and so may its lines.
  if (!add_spelling(secret) && (secret.size() <= kHashedBytes || sizes_.size() >= kMaxKept)) return;
  if (secret.size() > kStartBytes) sizes_.emplace(hash_of_start(secret), 0);
  add_spelling(PlainReading(head).text());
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

// False if it is no news.
bool Fingerprints::add_spelling(std::string_view spelling) {
  if (spelling.size() < kShortestSecret) return false;
  const std::string_view hashed = spelling.substr(0, kHashedBytes);
  lengths_to_try_[slot_of(hashed.data())] |= std::uint64_t{1} << (hashed.size() - 1);
  std::size_t& size = sizes_[hash_of(hashed)];
  return std::exchange(size, std::max(size, spelling.size())) < spelling.size();
}

void Fingerprints::find(std::string_view text, Spans& found) const {
  // A reading takes ten times the memory of its text.
  constexpr std::size_t kWindowBytes = 256 * 1024;
  constexpr std::size_t kOverlapBytes = 32 * 1024;
  if (text.size() < kShortestSecret) return;
  std::ranges::copy(find_whole(text), std::back_inserter(found));
  for (std::size_t at = 0; at < text.size(); at += kWindowBytes)
    find_disguised(text.substr(at, kWindowBytes + kOverlapBytes), at, found);
  find_cut_short(text, found);
  if (shortest_late_word_ != SIZE_MAX) find_long_words(text, found);
}

Spans Fingerprints::find_whole(std::string_view text) const {
  Spans found;
  for (std::size_t at = 0; at + kShortestSecret <= text.size(); ++at) {
    for (std::uint64_t lengths = lengths_to_try_[slot_of(&text[at])]; lengths != 0; lengths &= lengths - 1) {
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

void Fingerprints::find_disguised(std::string_view text, std::size_t offset, Spans& found) const {
  const PlainReading plain(text);
  const auto note = [&](Span in_plain) {
    const Span part = plain.in_original(in_plain);
    // Neighbouring words may spell a short one by chance.
    const bool is_chance =
        in_plain.size() < kShortestLikelySecret && part.in(text).find_first_of(kWhiteSpace) != std::string_view::npos;
    if (!is_chance) found.push_back({offset + part.begin, offset + part.end});
  };
  if (plain.text().size() < text.size()) std::ranges::for_each(find_whole(plain.text()), note);
  for (const Radix radix : {Radix::hex, Radix::base64}) {
    const std::size_t characters_in_group = radix == Radix::hex ? 2 : 4;
    for (std::size_t skipped = 0; skipped < std::min(characters_in_group, plain.text().size()); ++skipped) {
      for (const Span decoded : find_whole(decode_all(std::string_view(plain.text()).substr(skipped), radix))) {
        const Span encoded = in_encoded(decoded, radix);
        note({skipped + encoded.begin, skipped + encoded.end});
      }
    }
  }
}

void Fingerprints::find_cut_short(std::string_view text, Spans& found) const {
  std::size_t searched = 0;
  for (std::size_t dots = 0; (dots = text.find("...", dots)) != std::string_view::npos; searched = dots += 3) {
    std::size_t word = dots;
    while (word > searched && dots - word < kLongestCutQuote &&
           kWhiteSpace.find(text[word - 1]) == std::string_view::npos)
      --word;
    while (word + kStartBytes <= dots && !sizes_.contains(hash_of_start(text.substr(word)))) ++word;
    if (word + kStartBytes <= dots) found.push_back({word, dots});
  }
}

void Fingerprints::find_long_words(std::string_view text, Spans& found) const {
  for (const Span word : parts_of(text, kWhiteSpace)) {
    if (word.size() >= shortest_late_word_) found.push_back(word);
  }
}

}  // namespace plugboard::process
