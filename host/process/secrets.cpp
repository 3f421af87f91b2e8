#include "plugboard/process/secrets.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

namespace plugboard::process {
namespace {

// Hiding every "1" would make a log unreadable, and hide nothing.
constexpr std::size_t kShortestSecret = 4;
constexpr std::size_t kLongestQuote = 4096;
constexpr std::ptrdiff_t kMaxSecrets = 256;

}  // namespace

bool Secrets::is_to_be_added(const std::string& secret) const {
  if (secret.size() < kShortestSecret || kRedacted.find(secret) != std::string_view::npos) return false;
  return std::count(secrets_.begin(), secrets_.begin() + lasting_, secret) == 0;
}

std::optional<std::string> Secrets::conceal(const std::string& secret) {
  if (!is_to_be_added(secret)) return std::nullopt;
  std::erase(secrets_, secret);
  secrets_.push_back(secret);
  if (std::ssize(secrets_) - lasting_ <= kMaxSecrets) return std::nullopt;
  const auto place = secrets_.begin() + lasting_;
  std::string oldest = std::move(*place);
  secrets_.erase(place);
  return oldest;
}

void Secrets::conceal_for_good(const std::string& secret) {
  if (!is_to_be_added(secret)) return;
  std::erase(secrets_, secret);
  secrets_.insert(secrets_.begin(), secret);
  ++lasting_;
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
