#include "plugboard/http/router.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "plugboard/http/urls.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::http {
namespace {

// The segments that stand for the pattern's braces. Nothing if it does not fit.
std::optional<std::vector<std::string>> match(std::string_view pattern, const std::vector<std::string>& segments) {
  std::vector<std::string> parameters;
  for (const std::string& segment : segments) {
    if (pattern.empty()) return std::nullopt;
    const std::string_view expected = pattern.substr(1, pattern.find('/', 1) - 1);
    if (expected.starts_with('{')) {
      parameters.push_back(segment);
    } else if (expected != segment) {
      return std::nullopt;
    }
    pattern.remove_prefix(expected.size() + 1);
  }
  if (!pattern.empty() && pattern != "/") return std::nullopt;
  return parameters;
}

Response not_found(const Request& request) {
  return error_response(
      {FailureKind::not_found, "route_not_found", "there is no route " + wire::quote(request.target)});
}

}  // namespace

void Router::add(std::string method, std::string path, RouteHandler handler) {
  if (!path.starts_with('/'))
    throw std::invalid_argument("a route's path must start with a slash: " + wire::quote(path));
  if (std::ranges::any_of(routes_, [&](const Route& route) { return route.method == method && route.path == path; }))
    throw std::invalid_argument(fmt::format("there already is a route {} {}", method, path));
  routes_.push_back({std::move(method), std::move(path), std::move(handler)});
}

void Router::handle(Request request, const std::shared_ptr<Responder>& responder) const {
  const auto segments = path_segments(request.target);
  if (!segments) return responder->respond(not_found(request));
  const std::string_view stand_in = request.method == "HEAD" ? "GET" : "";
  for (const std::string_view method : {std::string_view(request.method), stand_in}) {
    for (const Route& route : routes_) {
      auto parameters = route.method == method ? match(route.path, *segments) : std::nullopt;
      if (!parameters) continue;
      request.parameters = std::move(*parameters);
      return route.handler(request, responder);
    }
  }
  responder->respond(no_route(request, *segments));
}

Response Router::no_route(const Request& request, const std::vector<std::string>& segments) const {
  std::string allowed;
  for (const Route& route : routes_) {
    if (match(route.path, segments)) allowed.append(allowed.empty() ? "" : ", ").append(route.method);
  }
  if (allowed.empty()) return not_found(request);
  Response response = error_response({FailureKind::bad_request, "method_not_allowed",
                                      fmt::format("{} takes only {}", wire::quote(request.target), allowed)});
  response.status = 405;
  response.headers.emplace_back("Allow", allowed);
  return response;
}

std::vector<std::string> Router::routes() const {
  std::vector<std::string> all;
  all.reserve(routes_.size());
  for (const Route& route : routes_) all.push_back(fmt::format("{} {}", route.method, route.path));
  return all;
}

}  // namespace plugboard::http
