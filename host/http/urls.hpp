#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plugboard::http {

// The decoded segments of a request target's path, without a last empty one. Nothing for a malformed target.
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
