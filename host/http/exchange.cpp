#include "plugboard/http/exchange.hpp"

#include <boost/url/grammar/ci_string.hpp>
#include <boost/url/parse.hpp>

#include "plugboard/http/representation.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http {
namespace {

int status_for(FailureKind kind) {
  switch (kind) {
    case FailureKind::bad_request: return 400;
    case FailureKind::unauthorized: return 401;
    case FailureKind::forbidden: return 403;
    case FailureKind::not_found: return 404;
    case FailureKind::wrong_state: return 409;
    case FailureKind::too_large: return 413;
    case FailureKind::busy: return 429;
    case FailureKind::deadline: return 504;
    case FailureKind::plugin: break;
  }
  return 502;
}

}  // namespace

std::optional<std::string_view> Request::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (boost::urls::grammar::ci_is_equal(key, name)) return value;
  }
  return std::nullopt;
}

std::optional<std::string> Request::query(std::string_view key) const {
  const auto url = boost::urls::parse_origin_form(target);
  if (!url) return std::nullopt;
  const auto found = url->params().find(key);
  return found == url->params().end() ? std::nullopt : std::optional((*found).value);
}

Response error_response(const Failure& failure) {
  return {status_for(failure.kind), wire::ObjectWriter().json("error", to_json(failure)).finish()};
}

}  // namespace plugboard::http
