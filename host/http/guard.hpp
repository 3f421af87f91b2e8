#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugboard/http/exchange.hpp"

namespace plugboard::http {

// The one path that needs no token, as a supervisor's probe seldom has one.
inline constexpr std::string_view kHealthPath = "/healthz";

// Empty if it has none.
std::string_view bearer_token_of(const Request& request);

// Whoever reaches the API can make an agent run commands. This keeps out anyone without the token, and web
// pages that the operator has not named, which can send requests to loopback and can point their own names at it.
struct Guard {
  std::string token;                       // Empty if none is needed.
  std::vector<std::string> allowed_hosts;  // Names accepted in Host, besides loopback's.
  bool accepts_any_address = false;        // In Host. A page cannot disguise itself as a numeric address.
  bool has_health_route = false;           // The API's own, and not a caller's route with that path.
  std::vector<std::string> allowed_origins = {};
  std::string path_secret = {};  // The first segment of every path, if it is set.

  // The refusal, if the request may not pass.
  [[nodiscard]] std::optional<Response> screen(const Request& request) const;
  // Its Origin, if that is one of those allowed. Else empty.
  [[nodiscard]] std::string_view allowed_origin_of(const Request& request) const;
  // The part of `screen` that looks at Host and Origin.
  [[nodiscard]] std::optional<Response> screen_addresses(const Request& request) const;

  mutable std::string last_accepted_host = "localhost";  // That one need not be parsed again.
};

}  // namespace plugboard::http
