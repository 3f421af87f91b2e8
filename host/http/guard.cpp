#include "plugboard/http/guard.hpp"

#include <algorithm>

#include <boost/url/grammar/ci_string.hpp>
#include <fmt/core.h>

#include "plugboard/http/origins.hpp"
#include "plugboard/http/tickets.hpp"
#include "plugboard/http/urls.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::http {
namespace {

using boost::urls::grammar::ci_is_equal;

bool is_same_origin(std::string_view origin, const Authority& server) {
  const std::size_t scheme_end = origin.find("://");
  if (scheme_end == std::string_view::npos || !origin.starts_with("http")) return false;
  const auto page = parse_authority(origin.substr(scheme_end + 3));
  return page && page->port == server.port && (page->host == server.host || (page->is_loopback && server.is_loopback));
}

bool names_this_server(const Guard& guard, const Authority& host) {
  if (host.is_loopback || (guard.accepts_any_address && host.is_address)) return true;
  return std::ranges::any_of(guard.allowed_hosts,
                             [&](const std::string& name) { return ci_is_equal(name, host.host); });
}

std::string_view first_segment_of(std::string_view target) {
  const std::string_view path = path_of(target).substr(target.starts_with('/') ? 1 : 0);
  return path.substr(0, path.find('/'));
}

Response unauthorized(std::string why) {
  Response response = error_response(refusal(FailureKind::unauthorized, "unauthorized", std::move(why)));
  response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

bool has_body(const Request& request) {
  return request.header("Content-Length").value_or("0") != "0" || request.header("Transfer-Encoding");
}

bool only_reads(const Request& request) { return request.method == "GET" || request.method == "HEAD"; }

// An image, a script or a frame of another site's page, which comes with no Origin.
bool is_embedded_elsewhere(const Request& request) {
  const auto site = request.header("Sec-Fetch-Site");
  return (site == "cross-site" || site == "same-site") && request.header("Sec-Fetch-Dest") != "document";
}

}  // namespace

std::string_view bearer_token_of(const Request& request) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view authorization = request.header("Authorization").value_or("");
  return ci_is_equal(authorization.substr(0, kScheme.size()), kScheme) ? authorization.substr(kScheme.size()) : "";
}

std::optional<Response> Guard::screen_addresses(const Request& request) const {
  const auto named = request.header("Host");
  const auto origin = request.header("Origin");
  // Only HTTP/1.0 may leave Host out, and no browser does.
  const auto host = parse_authority(named.value_or("localhost"));
  if (!host || !names_this_server(*this, *host)) {
    return error_response(refusal(FailureKind::forbidden, "foreign_host",
                                  fmt::format("the Host header, {}, does not name this server (see allow-host)",
                                              wire::quote(named.value_or("")))));
  }
  if (origin && !is_same_origin(*origin, *host) && allowed_origin_of(request).empty()) {
    return error_response(
        refusal(FailureKind::forbidden, "foreign_origin",
                fmt::format("requests from the Origin {} are not accepted (see allow-origin)", wire::quote(*origin))));
  }
  if (!origin && is_embedded_elsewhere(request)) {
    return error_response(refusal(FailureKind::forbidden, "foreign_origin",
                                  "a request from a page of another origin must name that origin, as fetch does"));
  }
  last_accepted_host = named.value_or("localhost");
  return std::nullopt;
}

std::string_view Guard::allowed_origin_of(const Request& request) const {
  if (allowed_origins.empty()) return "";
  const auto allowed = std::ranges::find(allowed_origins, request.header("Origin").value_or(""));
  return allowed == allowed_origins.end() ? std::string_view() : *allowed;
}

std::optional<Response> Guard::screen(const Request& request) const {
  if (request.header("Origin") || request.header("Sec-Fetch-Site") || request.header("Host") != last_accepted_host) {
    if (auto refused = screen_addresses(request)) return refused;
  }
  if (!path_secret.empty() && !equals_secret(first_segment_of(request.target), path_secret)) {
    return error_response(refusal(FailureKind::unauthorized, "unauthorized",
                                  "this address lacks the server's secret; use the whole one that it printed"));
  }
  if (token.empty() || equals_secret(bearer_token_of(request), token)) return std::nullopt;
  // No body is read for a client without the token.
  if (!has_body(request)) {
    if (has_health_route && only_reads(request) && path_of(request.target) == kHealthPath) return std::nullopt;
    if (is_preflight(request) && !allowed_origin_of(request).empty()) return std::nullopt;
    if (const auto ticket = request.query("ticket"); ticket && only_reads(request)) {
      const auto fault = check_ticket(*ticket, token, request.target, Clock::now());
      return fault ? std::optional(unauthorized(*fault)) : std::nullopt;
    }
  }
  if (request.header("Authorization").value_or("").empty())
    return unauthorized("this server needs the header Authorization: Bearer TOKEN");
  return unauthorized(bearer_token_of(request).empty() ? "the Authorization header has no bearer token"
                                                       : "the bearer token is wrong");
}

}  // namespace plugboard::http
