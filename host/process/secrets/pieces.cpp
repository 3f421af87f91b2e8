#include "plugboard/process/secrets/pieces.hpp"

#include <algorithm>
#include <optional>

namespace plugboard::process {
namespace {

// Less at the edge of a text may well be chance.
constexpr std::size_t kShortestPiece = 6;
constexpr std::size_t kLongestLinePrefix = 200;

std::size_t count_same(std::string_view text, std::string_view secret) {
  return static_cast<std::size_t>(std::ranges::mismatch(text, secret).in1 - text.begin());
}

// Where the next line starts, if no more words stand on this one: a logger may still add a frame or a colour's end.
std::size_t next_line_after(std::string_view text, std::size_t at) {
  constexpr std::string_view kEndOfColour = "\x1b[0m";
  if (text.substr(at).starts_with(kEndOfColour)) at += kEndOfColour.size();
  const std::size_t end = text.find_first_not_of(" \r|\"'}\\│", at);
  if (end == std::string_view::npos) return text.find_first_not_of(" \r", at) == end ? text.size() : end;
  return text[end] == '\n' ? end + 1 : std::string_view::npos;
}

struct Trail {
  Spans pieces = {};
  enum class End { lost, whole, cut, unfinished } end = End::lost;
};

// The first start of `rest`, from `first_start` to `last_start`, that is all of it, or ends at "..." or with its line.
std::optional<Span> first_piece(std::string_view text, std::size_t first_start, std::size_t last_start,
                                std::string_view rest) {
  for (std::size_t start = first_start; start <= last_start; ++start) {
    const std::size_t size = count_same(text.substr(start), rest);
    if (size == 0) continue;
    const std::size_t end = start + size;
    const bool is_cut = size >= kShortestSecret && text.substr(end).starts_with("...");
    if (size == rest.size() || is_cut || next_line_after(text, end) != std::string_view::npos) return Span{start, end};
  }
  return std::nullopt;
}

// Follows a secret from `start` over the lines.
Trail follow(std::string_view text, std::size_t start, std::string_view rest) {
  Trail trail;
  for (std::size_t last_start = start;;) {
    const std::optional<Span> piece = first_piece(text, start, last_start, rest);
    if (!piece) return trail;
    trail.pieces.push_back(*piece);
    rest.remove_prefix(piece->size());
    start = next_line_after(text, piece->end);
    if (rest.empty()) return {std::move(trail.pieces), Trail::End::whole};
    if (start == std::string_view::npos) return {std::move(trail.pieces), Trail::End::cut};
    if (start == text.size()) return {std::move(trail.pieces), Trail::End::unfinished};
    const std::string_view prefix = text.substr(start, kLongestLinePrefix);
    last_start = start + std::min(prefix.find('\n'), prefix.size());
  }
}

template <typename Handler>
void for_each_trail(std::string_view text, std::string_view secret, Handler on_trail) {
  const std::string_view first_bytes = secret.substr(0, kShortestSecret);
  for (std::size_t at = text.find(first_bytes); at != std::string_view::npos; at = text.find(first_bytes, at)) {
    const std::size_t same = count_same(text.substr(at), secret);
    on_trail(follow(text, at, secret));
    // Half, since a secret that repeats itself may start again inside what has matched.
    at += std::max<std::size_t>(same / 2, 1);
  }
}

}  // namespace

void find_pieces(std::string_view text, std::string_view secret, Spans& found) {
  for_each_trail(text, secret, [&](const Trail& trail) {
    if (trail.end == Trail::End::whole || trail.end == Trail::End::cut)
      std::ranges::copy(trail.pieces, std::back_inserter(found));
  });
}

Spans find_unfinished(std::string_view text, std::string_view secret) {
  // Room for its lines with their prefixes.
  const std::size_t skipped = text.size() - std::min(text.size(), 4 * secret.size() + kLongestLinePrefix);
  Spans found;
  for_each_trail(text.substr(skipped), secret, [&](const Trail& trail) {
    if (!found.empty() || trail.end != Trail::End::unfinished) return;
    if (trail.pieces.size() == 1 && trail.pieces.front().size() < kShortestPiece) return;
    for (const Span piece : trail.pieces) found.push_back({skipped + piece.begin, skipped + piece.end});
  });
  return found;
}

std::size_t size_of_end_at_start(std::string_view text, std::string_view secret) {
  for (std::size_t size = std::min(secret.size(), text.size()); size >= kShortestPiece; --size) {
    if (text.starts_with(secret.substr(secret.size() - size))) return size;
  }
  return 0;
}

}  // namespace plugboard::process
