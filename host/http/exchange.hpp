#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "plugboard/rpc/result.hpp"

// HTTP as the routes see it, free of Beast.
namespace plugboard::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method;
  std::string target;    // The path and the query, as they were sent.
  Headers headers = {};  // All of them, in their order.
  std::string body = {};
  std::vector<std::string> parameters = {};  // The decoded segments that its route has in braces, in their order.

  // The first with that name, in any case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
  // Decoded.
  [[nodiscard]] std::optional<std::string> query(std::string_view key) const;
};

// A body that is sent piece by piece, as it comes. It is dropped when the client goes away.
class BodySource {
 public:
  virtual ~BodySource() = default;
  // Appends what is ready, which may be nothing. False once the body is complete.
  virtual bool read(std::string& out) = 0;
  virtual void when_ready(std::function<void()> on_ready) = 0;
  // A byte that means nothing between two pieces, if there is one.
  [[nodiscard]] virtual std::string_view filler() const { return ""; }
  // What is sent after a silence of ServerOptions::keep_alive, if anything.
  [[nodiscard]] virtual std::string_view keep_alive() const { return ""; }
};
// The `keep_alive` of server-sent events.
inline constexpr std::string_view kEventStreamComment = ":\n\n";

struct Response {
  int status = 200;
  std::string body = {};
  std::string content_type = "application/json";
  Headers headers = {};
  std::shared_ptr<BodySource> stream = {};  // In place of `body`.
};

// The failure as `{"error": ...}`, with the status for its kind.
Response error_response(const Failure& failure);

// The way back to the client of one request.
class Responder {
 public:
  virtual ~Responder() = default;
  // Exactly once, on the loop's thread, at any time. A header with a line end in it makes the response a 500, as
  // does letting go of the responder without an answer.
  virtual void respond(Response response) = 0;
  // Calls back if the client disconnects before the response.
  virtual void when_client_gone(std::function<void()> on_gone) = 0;
};

using RouteHandler = std::function<void(const Request&, const std::shared_ptr<Responder>&)>;

}  // namespace plugboard::http
