#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/http/exchange.hpp"

namespace plugboard::http {

// Finds the handler of a request. It knows no socket, so it can also stand behind a server of your own.
class Router {
 public:
  // In `path`, a segment in braces, such as {id}, takes any one. The first route that fits is used.
  // Throws std::invalid_argument if there already is such a route, or the path does not start with a slash.
  void add(std::string method, std::string path, RouteHandler handler);
  // The same, for a handler that may keep its request.
  using TakingHandler = std::function<void(Request&&, const std::shared_ptr<Responder>&)>;
  void add_taking(std::string method, std::string path, TakingHandler handler);
  // A HEAD with no route of its own goes to that for GET. With no route at all, the answer is 404 or 405.
  void handle(Request request, const std::shared_ptr<Responder>& responder) const;
  // Each as "METHOD /path".
  [[nodiscard]] std::vector<std::string> routes() const;

 private:
  struct Route {
    std::string method;
    std::string path;
    std::vector<std::string> pattern;  // The segments of the path.
    TakingHandler handler;
  };

  [[nodiscard]] Response no_route(const Request& request, const std::vector<std::string>& segments) const;

  std::deque<Route> routes_;  // A handler may add one.
};

}  // namespace plugboard::http
