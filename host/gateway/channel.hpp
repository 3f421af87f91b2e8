#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace plugboard::gateway {

inline constexpr std::string_view kClientIsBehind =
    "a client does not read its messages (max-stream-bytes, max-memory), so it loses progress and log messages";

// The way back to a client: for one of its messages, or for all that belongs to none. Messages are compact JSON.
class Channel {
 public:
  virtual ~Channel() = default;

  // A notification or a request. False if the client cannot get it now, as when it has gone or is far behind.
  virtual bool send(std::string message) = 0;
  // `response` is empty if none is due. `error_code` is 0 unless it is an error.
  virtual void end(std::string response, int error_code) = 0;
  void end_without_response() { end("", 0); }

  // Whether the message came with headers that must repeat parts of it.
  [[nodiscard]] virtual bool mirrors_arguments() const { return false; }
  [[nodiscard]] virtual std::optional<std::string_view> header(std::string_view /*name*/) const { return std::nullopt; }
};

}  // namespace plugboard::gateway
