#include "plugboard/http/origins.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/url/parse.hpp>
#include <fmt/core.h>

#include "plugboard/wire/text.hpp"

namespace plugboard::http {

Result<std::string> read_origin(std::string_view text) {
  const auto wrong = [text](std::string_view why) {
    return Failure{FailureKind::bad_request, "invalid_origin",
                   fmt::format("{} is no origin: {}", wire::quote(text), why)};
  };
  if (text.find('*') != std::string_view::npos)
    return wrong("name each one, since a page that gets in can make an agent run commands");
  if (text == "null" || text.starts_with("file:"))
    return wrong("any site can pass for a page from a file, so serve yours over HTTP");
  const auto url = boost::urls::parse_uri(text);
  // Boost 1.81 wraps a port that is too large around.
  if (!url || url->encoded_host().empty() || url->has_userinfo() ||
      (url->has_port() && url->port() != std::to_string(url->port_number())))
    return wrong("write it as SCHEME://HOST or SCHEME://HOST:PORT, such as http://localhost:5173");

  const std::string scheme = boost::to_lower_copy(std::string(url->scheme()));
  std::string origin = scheme + "://" + boost::to_lower_copy(std::string(url->encoded_host()));
  const int default_port = scheme == "https" ? 443 : 80;
  if (url->has_port() && url->port_number() != default_port) origin += ':' + std::to_string(url->port_number());
  if (url->encoded_path().size() > 1 || url->has_query() || url->has_fragment())
    return wrong("browsers do not tell its pages apart, so write " + origin);
  return origin;
}

bool is_preflight(const Request& request) {
  return request.method == "OPTIONS" && request.header("Origin") && request.header("Access-Control-Request-Method");
}

// The origin is trusted, so it gets what it asks for. The request that follows is screened like any other.
Response answer_to_preflight(const Request& request) {
  Response response{.status = 204, .headers = {{"Access-Control-Max-Age", "600"}}};
  const auto grant = [&](std::string_view asked, std::string granted) {
    if (const auto value = request.header(asked)) response.headers.emplace_back(std::move(granted), *value);
  };
  grant("Access-Control-Request-Method", "Access-Control-Allow-Methods");
  grant("Access-Control-Request-Headers", "Access-Control-Allow-Headers");
  grant("Access-Control-Request-Private-Network", "Access-Control-Allow-Private-Network");
  return response;
}

void share_with(std::string_view origin, Response& response) {
  response.headers.emplace_back("Access-Control-Allow-Origin", origin);
  response.headers.emplace_back("Access-Control-Expose-Headers", "*");
  response.headers.emplace_back("Vary", "Origin");
}

}  // namespace plugboard::http
