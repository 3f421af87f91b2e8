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

struct Request {
  std::string method;
  std::string target;
  std::optional<std::string> host = {};
  std::optional<std::string> origin = {};
  std::string authorization = {};
  std::string body = {};
};

// A body that is sent piece by piece, as it comes. It is dropped when the client goes away.
class BodySource {
 public:
  virtual ~BodySource() = default;
  // Appends what is ready, which may be nothing. False once the body is complete.
  virtual bool read(std::string& out) = 0;
  virtual void when_ready(std::function<void()> on_ready) = 0;
};

struct Response {
  int status = 200;
  std::string body = {};
  std::string_view content_type = "application/json";
  std::vector<std::pair<std::string_view, std::string>> headers = {};
  std::shared_ptr<BodySource> stream = {};  // In place of `body`.
};

// The failure as `{"error": ...}`, with the status for its kind.
Response error_response(const Failure& failure);

// The way back to the client of one request.
class Responder {
 public:
  virtual ~Responder() = default;
  // Exactly once.
  virtual void respond(Response response) = 0;
  // Calls back if the client disconnects before the response.
  virtual void when_client_gone(std::function<void()> on_gone) = 0;
};

struct Service {
  // Sees a request before its body is read, and may turn it away.
  std::function<std::optional<Response>(const Request&)> screen;
  std::function<void(const Request&, const std::shared_ptr<Responder>&)> handle;
};

}  // namespace plugboard::http
