#include "plugboard/process/log_ring.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

namespace plugboard::process {
namespace {

// Hiding every "1" would make a log unreadable, and hide nothing.
constexpr std::size_t kShortestSecret = 4;
constexpr std::size_t kLongestQuote = 4096;

std::string_view kept_part(std::string_view bytes) {
  return bytes.substr(bytes.size() - std::min(bytes.size(), LogRing::kKeptBytes));
}

}  // namespace

void LogRing::append(std::string_view bytes) {
  bytes_ += kept_part(bytes);
  // Trimming only now and then keeps the cost per byte constant.
  if (bytes_.size() > 2 * kKeptBytes) bytes_.erase(0, bytes_.size() - kKeptBytes);
}

void LogRing::note(std::string_view line) {
  if (!bytes_.empty() && bytes_.back() != '\n') append("\n");
  append(line);
  append("\n");
}

std::vector<std::string> LogRing::last_lines(std::size_t count) const {
  std::vector<std::string> lines;
  const std::string safe = redacted(bytes_);
  std::string_view rest = kept_part(safe);
  while (!rest.empty() && lines.size() < count) {
    if (rest.ends_with('\n')) rest.remove_suffix(1);
    std::string_view line = rest.substr(rest.rfind('\n') + 1);
    rest.remove_suffix(line.size());
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.emplace_back(line);
  }
  std::ranges::reverse(lines);
  return lines;
}

void LogRing::conceal(const std::string& secret) {
  constexpr std::size_t kMaxSecrets = 256;
  if (secret.size() < kShortestSecret || kRedacted.find(secret) != std::string_view::npos) return;
  std::erase(secrets_, secret);
  if (secrets_.size() == kMaxSecrets) {
    boost::replace_all(bytes_, secrets_.front(), kRedacted);
    secrets_.erase(secrets_.begin());
  }
  secrets_.push_back(secret);
}

std::string LogRing::redacted(std::string text) const {
  // Longest first, since one secret may contain another.
  std::vector<std::string_view> by_length(secrets_.begin(), secrets_.end());
  std::ranges::sort(by_length, std::greater(), &std::string_view::size);
  for (const std::string_view secret : by_length) boost::replace_all(text, secret, kRedacted);
  // An error message may quote just the start of one, followed by "...".
  for (std::size_t dots = 0; !secrets_.empty() && (dots = text.find("...", dots)) != std::string::npos; dots += 3) {
    for (const std::string_view secret : by_length) {
      const std::size_t window = dots - std::min({dots, secret.size(), kLongestQuote});
      const std::size_t found =
          std::string_view(text).substr(window, dots - window).find(secret.substr(0, kShortestSecret));
      if (found == std::string_view::npos || !secret.starts_with(text.substr(window + found, dots - window - found)))
        continue;
      text.replace(window + found, dots - window - found, kRedacted);
      dots = window + found + kRedacted.size();
    }
  }
  return text;
}

}  // namespace plugboard::process
