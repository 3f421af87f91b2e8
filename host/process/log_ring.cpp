#include "plugboard/process/log_ring.hpp"

#include <algorithm>

#include "plugboard/process/secrets/span.hpp"

namespace plugboard::process {
namespace {

// More is kept than is shown, so that what is shown does not start inside a secret that can no longer be recognised.
constexpr std::size_t kMarginBytes = 8 * 1024;

std::size_t size_of_last_lines(std::string_view bytes, std::size_t count) {
  std::size_t start = bytes.size();
  for (; count > 0 && start > 1; --count) start = bytes.rfind('\n', start - 2) + 1;
  return bytes.size() - start;
}

}  // namespace

void LogRing::append(std::string_view bytes) {
  bytes_ += last_bytes(bytes, kKeptBytes + kMarginBytes);
  // Trimming only now and then keeps the cost per byte constant.
  if (bytes_.size() > 2 * kKeptBytes) bytes_.erase(0, bytes_.size() - kKeptBytes - kMarginBytes);
}

void LogRing::note(std::string_view line) {
  if (!bytes_.empty() && bytes_.back() != '\n') append("\n");
  append(line);
  append("\n");
}

std::vector<std::string> LogRing::last_lines(std::size_t count) const {
  std::vector<std::string> lines;
  const std::string_view wanted = last_bytes(bytes_, std::min(kKeptBytes, size_of_last_lines(bytes_, count)));
  const std::string safe = secrets_.redacted_excerpt(last_bytes(bytes_, wanted.size() + kMarginBytes));
  std::string_view rest = last_bytes(safe, kKeptBytes);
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

void LogRing::conceal(const std::string& secret) { secrets_.conceal(secret); }

}  // namespace plugboard::process
