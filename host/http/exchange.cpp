#include "plugboard/http/exchange.hpp"

#include <boost/url/grammar/ci_string.hpp>
#include <boost/url/pct_string_view.hpp>

#include "plugboard/http/representation.hpp"
#include "plugboard/http/urls.hpp"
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

std::string from_query(std::string_view text) {
  boost::urls::encoding_opts as_in_forms;
  as_in_forms.space_as_plus = true;
  const auto escaped = boost::urls::make_pct_string_view(text);
  return escaped ? escaped->decode(as_in_forms) : std::string(text);
}

}  // namespace

std::optional<std::string_view> Request::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (key.size() == name.size() && (key == name || boost::urls::grammar::ci_is_equal(key, name))) return value;
  }
  return std::nullopt;
}

std::optional<std::string> Request::query(std::string_view key) const {
  // Taken apart here, since one character that clients leave unescaped makes the whole of it no URL.
  std::string_view rest = std::string_view(target).substr(path_of(target).size());
  while (!rest.empty()) {
    const std::string_view pair = rest.substr(1, rest.find('&', 1) - 1);
    rest.remove_prefix(pair.size() + 1);
    const std::size_t equals = std::min(pair.find('='), pair.size());
    if (from_query(pair.substr(0, equals)) == key) return from_query(pair.substr(std::min(equals + 1, pair.size())));
  }
  return std::nullopt;
}

Response error_response(const Failure& failure) {
  return {status_for(failure.kind), wire::ObjectWriter().json("error", to_json(failure)).finish()};
}

}  // namespace plugboard::http
