#include "plugboard/process/secrets.hpp"

#include <algorithm>

#include "plugboard/process/secrets/fingerprints.hpp"
#include "plugboard/process/secrets/names.hpp"
#include "plugboard/process/secrets/pieces.hpp"

namespace plugboard::process {
namespace {

constexpr std::size_t kLongestKept = 4096;
constexpr std::ptrdiff_t kMaxLatest = 256;

Spans find_secrets_in(std::string_view text, const Fingerprints* fingerprints, const std::vector<std::string>& kept) {
  Spans found = find_named_secrets(text);
  if (fingerprints) fingerprints->find(text, found);
  if (text.find('\n') == std::string_view::npos && text.find("...") == std::string_view::npos) return found;
  for (const std::string& secret : kept) find_pieces(text, secret, found);
  return found;
}

std::string with_spans_redacted(std::string_view text, Spans secrets) {
  std::ranges::sort(secrets, {}, &Span::begin);
  std::string shown;
  std::size_t done = 0;
  for (const Span secret : secrets) {
    if (secret.begin >= done) shown.append(text.substr(done, secret.begin - done)).append(Secrets::kRedacted);
    done = std::max(done, secret.end);
  }
  return shown.append(text.substr(done));
}

}  // namespace

std::optional<std::string> Secrets::take_fingerprint(const std::string& secret) {
  if (secret.size() < kShortestSecret || kRedacted.find(secret) != std::string_view::npos) return std::nullopt;
  if (!fingerprints_) {
    fingerprints_ = std::make_shared<Fingerprints>();
  } else if (fingerprints_.use_count() > 1) {
    fingerprints_ = std::make_shared<Fingerprints>(*fingerprints_);
  }
  fingerprints_->add(secret);
  std::string kept = secret.substr(0, kLongestKept);
  if (std::count(secrets_.begin(), secrets_.begin() + lasting_, kept) > 0) return std::nullopt;
  std::erase(secrets_, kept);
  return kept;
}

std::optional<std::string> Secrets::conceal(const std::string& secret) {
  auto kept = take_fingerprint(secret);
  if (!kept) return std::nullopt;
  secrets_.push_back(std::move(*kept));
  if (std::ssize(secrets_) - lasting_ <= kMaxLatest) return std::nullopt;
  const auto place = secrets_.begin() + lasting_;
  std::string oldest = std::move(*place);
  secrets_.erase(place);
  return oldest;
}

void Secrets::conceal_for_good(const std::string& secret) {
  auto kept = take_fingerprint(secret);
  if (!kept) return;
  secrets_.insert(secrets_.begin(), std::move(*kept));
  ++lasting_;
}

std::string Secrets::redacted(std::string text) const {
  Spans found = find_secrets_in(text, fingerprints_.get(), secrets_);
  if (found.empty()) return text;
  return with_spans_redacted(text, std::move(found));
}

std::string Secrets::redacted_excerpt(std::string_view text) const {
  Spans found = find_secrets_in(text, fingerprints_.get(), secrets_);
  for (const std::string& secret : secrets_) {
    if (const std::size_t size = size_of_end_at_start(text, secret)) found.push_back({0, size});
    std::ranges::copy(find_unfinished(text, secret), std::back_inserter(found));
  }
  return with_spans_redacted(text, std::move(found));
}

bool Secrets::is_cut_by_end_of(std::string_view text) const {
  return std::ranges::any_of(secrets_,
                             [&](const std::string& secret) { return !find_unfinished(text, secret).empty(); });
}

}  // namespace plugboard::process
