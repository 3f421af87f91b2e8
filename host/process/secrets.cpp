#include "plugboard/process/secrets.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

namespace plugboard::process {
namespace {

// Hiding every "1" would make a log unreadable, and hide nothing.
constexpr std::size_t kShortestSecret = 4;
constexpr std::size_t kLongestQuote = 4096;
constexpr std::size_t kMaxSecrets = 256;

}  // namespace

std::optional<std::string> Secrets::conceal(const std::string& secret) {
  if (secret.size() < kShortestSecret || kRedacted.find(secret) != std::string_view::npos) return std::nullopt;
  std::erase(secrets_, secret);
  secrets_.push_back(secret);
  if (secrets_.size() <= kMaxSecrets) return std::nullopt;
  std::string oldest = std::move(secrets_.front());
  secrets_.erase(secrets_.begin());
  return oldest;
}

std::string Secrets::redacted(std::string text) const {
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
