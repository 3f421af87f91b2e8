#include "plugboard/gateway/names.hpp"

#include <algorithm>

#include "plugboard/process/glob.hpp"
#include "plugboard/wire/encodings.hpp"

namespace plugboard::gateway {
namespace {

constexpr std::size_t kDigestLength = 6;

bool is_safe_in_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-';
}

bool is_safe_name(std::string_view name) { return !name.empty() && std::ranges::all_of(name, is_safe_in_name); }

// The first "__" of a name must be where the plugin's part ends.
bool is_safe_prefix(std::string_view id) {
  return is_safe_name(id) && id.find(kPrefixSeparator) == std::string_view::npos && !id.ends_with('_');
}

// The digest keeps apart the names that differ only in what is replaced or cut off.
std::string made_safe(std::string_view name, std::size_t max_length) {
  std::string safe;
  for (const char c : name) {
    const char next = is_safe_in_name(c) ? c : '_';
    if (next != '_' || !safe.ends_with('_')) safe += next;
  }
  safe.resize(std::min(safe.size(), max_length - kDigestLength - 1));
  return safe + "-" + wire::sha256(name).substr(0, kDigestLength);
}

}  // namespace

Naming::Naming(std::string plugin_id, const Options& options) : plugin_id_(std::move(plugin_id)), options_(options) {
  if (options.bare_names) return;
  const std::size_t room = options.max_name_length / 2 - kPrefixSeparator.size();
  const bool is_safe = is_safe_prefix(plugin_id_);
  short_prefix_ = is_safe && plugin_id_.size() <= room ? plugin_id_ : made_safe(plugin_id_, room);
  short_prefix_ += kPrefixSeparator;
  plain_prefix_ = is_safe ? plugin_id_ + std::string(kPrefixSeparator) : short_prefix_;
}

std::string Naming::offered_name(std::string_view own_name) const {
  for (const std::string& prefix : {plain_prefix_, short_prefix_}) {
    if (is_safe_name(own_name) && prefix.size() + own_name.size() <= options_.max_name_length)
      return prefix + std::string(own_name);
  }
  return short_prefix_ + made_safe(own_name, options_.max_name_length - short_prefix_.size());
}

std::optional<std::string_view> Naming::without_prefix(std::string_view offered_name) const {
  if (offered_name.starts_with(plain_prefix_)) return offered_name.substr(plain_prefix_.size());
  if (offered_name.starts_with(short_prefix_)) return offered_name.substr(short_prefix_.size());
  return std::nullopt;
}

bool Naming::matches(const std::string& glob, std::string_view own_name) const {
  const std::string own(own_name);
  return process::matches_glob(glob, own) || process::matches_glob(glob, offered_name(own)) ||
         process::matches_glob(glob, plugin_id_ + std::string(kPrefixSeparator) + own);
}

bool Naming::is_chosen(std::string_view own_name) const {
  const auto means_it = [&](const std::string& glob) { return matches(glob, own_name); };
  return (options_.offered.empty() || std::ranges::any_of(options_.offered, means_it)) &&
         std::ranges::none_of(options_.hidden, means_it);
}

}  // namespace plugboard::gateway
