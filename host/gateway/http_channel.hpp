#pragma once

#include <functional>
#include <memory>
#include <string>

#include "plugboard/gateway/channel.hpp"
#include "plugboard/gateway/context.hpp"
#include "plugboard/http/exchange.hpp"

namespace plugboard::gateway {

// What the Accept header allows.
struct Accepted {
  bool json;
  bool stream;
};
bool starts_in_any_case(std::string_view text, std::string_view start);

// The response to one HTTP request. It is a JSON body, unless a message goes before the answer and makes it a stream.
class HttpChannel final : public Channel, public std::enable_shared_from_this<HttpChannel> {
 public:
  HttpChannel(const Context& context, const http::Request& request, std::shared_ptr<http::Responder> responder);

  // A modern request's headers are checked, and its errors have statuses of their own.
  void treat_as_modern(const http::Request& request);
  [[nodiscard]] const Accepted& accepted() const { return accepted_; }
  // For a message that is refused before it is served.
  void refuse_with(int status, wire::JsonView id, std::string_view error);
  // Runs before the response's head is made. It may add headers.
  std::function<void(http::Headers&)> on_head;
  // A request that is cancelled gets an empty stream, and any other message 202.
  bool is_for_request = false;
  // For a client that disconnects before the end.
  void when_client_gone(std::function<void()> on_gone);
  void respond(http::Response response);
  void open_stream();

  bool send(std::string message) override;
  void end(std::string response, int error_code) override;
  [[nodiscard]] bool mirrors_arguments() const override { return is_modern_; }
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const override {
    return mirrored_.header(name);
  }

 private:
  class Events;

  void report_gone();

  const Context& context_;
  Accepted accepted_;
  bool is_modern_ = false;
  bool has_fallen_behind_ = false;
  http::Request mirrored_;                      // Only its headers for arguments.
  std::shared_ptr<http::Responder> responder_;  // Until the head has gone.
  std::weak_ptr<Events> events_;                // After that, for a stream. The connection owns it.
  std::function<void()> on_gone_;
};

}  // namespace plugboard::gateway
