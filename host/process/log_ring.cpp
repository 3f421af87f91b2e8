#include "plugboard/process/log_ring.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

namespace plugboard::process {
namespace {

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
  if (const auto forgotten = secrets_.conceal(secret)) boost::replace_all(bytes_, *forgotten, Secrets::kRedacted);
}

}  // namespace plugboard::process
