#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "plugboard/process/event_loop.hpp"

namespace plugboard::conformance {

using Headers = std::map<std::string, std::string>;

// One request on a loopback connection of its own. It fills in as the loop runs, and disconnects when it is dropped.
struct HttpCall {
  virtual ~HttpCall() = default;

  int status = 0;  // Until the head has come.
  std::string content_type;
  std::string body;
  bool is_over = false;
  std::string error;  // Why it is over before its end, if it is.

  // A request with no body has no content type either.
  static std::shared_ptr<HttpCall> send(EventLoop& loop, std::uint16_t port, std::string_view method,
                                        std::string_view target, std::string body, const Headers& headers);
};

}  // namespace plugboard::conformance
