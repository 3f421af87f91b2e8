#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plugboard::http {

// Without its query, in which clients leave characters that a URL may not have.
inline std::string_view path_of(std::string_view target) { return target.substr(0, target.find('?')); }

// Of a path that starts with a slash, without a last empty one.
std::vector<std::string> written_segments(std::string_view path);
// The same of a request's target, decoded. Nothing for a malformed one.
std::optional<std::vector<std::string>> path_segments(std::string_view target);

struct Authority {
  std::string host;  // In lower case, and without brackets.
  std::string port;  // "80" if none was given.
  bool is_address = false;
  bool is_loopback = false;
};

// Of a Host header. Nothing if it is malformed.
std::optional<Authority> parse_authority(std::string_view text);

}  // namespace plugboard::http
