#include "plugboard/http/router.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "plugboard/http/urls.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::http {
namespace {

using Segments = std::vector<std::string>;

bool fits(const Segments& pattern, const Segments& segments) {
  return std::ranges::equal(pattern, segments, [](const std::string& expected, const std::string& segment) {
    return expected.starts_with('{') || expected == segment;
  });
}

// The segments that stand for the pattern's braces.
Segments parameters_in(const Segments& pattern, Segments segments) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i].starts_with('{')) segments[count++].swap(segments[i]);
  }
  segments.resize(count);
  return segments;
}

Response not_found(const Request& request) {
  return error_response(
      {FailureKind::not_found, "route_not_found", "there is no route " + wire::quote(request.target)});
}

}  // namespace

void Router::add(std::string method, std::string path, RouteHandler handler) {
  add_taking(std::move(method), std::move(path), std::move(handler));
}

void Router::add_taking(std::string method, std::string path, TakingHandler handler) {
  if (!path.starts_with('/'))
    throw std::invalid_argument("a route's path must start with a slash: " + wire::quote(path));
  if (std::ranges::any_of(routes_, [&](const Route& route) { return route.method == method && route.path == path; }))
    throw std::invalid_argument(fmt::format("there already is a route {} {}", method, path));
  Segments pattern = written_segments(path);
  routes_.push_back({std::move(method), std::move(path), std::move(pattern), std::move(handler)});
}

void Router::handle(Request request, const std::shared_ptr<Responder>& responder) const {
  auto segments = path_segments(request.target);
  if (!segments) return responder->respond(not_found(request));
  const std::string_view stand_in = request.method == "HEAD" ? "GET" : "";
  for (const std::string_view method : {std::string_view(request.method), stand_in}) {
    for (const Route& route : routes_) {
      if (!fits(route.pattern, *segments) || route.method != method) continue;
      request.parameters = parameters_in(route.pattern, std::move(*segments));
      return route.handler(std::move(request), responder);
    }
  }
  responder->respond(no_route(request, *segments));
}

Response Router::no_route(const Request& request, const std::vector<std::string>& segments) const {
  std::string allowed;
  for (const Route& route : routes_) {
    if (fits(route.pattern, segments)) allowed.append(allowed.empty() ? "" : ", ").append(route.method);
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
