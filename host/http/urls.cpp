#include "plugboard/http/urls.hpp"

#include <algorithm>

#include <boost/url/authority_view.hpp>
#include <boost/url/grammar/ci_string.hpp>
#include <boost/url/grammar/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/rfc/pct_encoded_rule.hpp>

namespace plugboard::http {

namespace urls = boost::urls;

std::vector<std::string> written_segments(std::string_view path) {
  constexpr std::size_t kUsualSegments = 4;
  std::vector<std::string> segments;
  segments.reserve(kUsualSegments);
  while (!path.empty() && path != "/") {
    segments.emplace_back(path.substr(1, path.find('/', 1) - 1));
    path.remove_prefix(segments.back().size() + 1);
  }
  return segments;
}

std::optional<std::vector<std::string>> path_segments(std::string_view target) {
  if (!target.starts_with('/')) return std::nullopt;
  std::vector<std::string> segments = written_segments(path_of(target));
  // One by one, since parsing the whole as a URL takes a tenth of the host's time for a small call.
  for (std::string& segment : segments) {
    if (std::ranges::all_of(segment, urls::pchars)) continue;
    const auto parsed = urls::grammar::parse(segment, urls::pct_encoded_rule(urls::pchars));
    if (!parsed) return std::nullopt;
    segment = parsed->decode();
  }
  return segments;
}

std::optional<Authority> parse_authority(std::string_view text) {
  const auto parsed = urls::parse_authority(text);
  if (!parsed || parsed->has_userinfo()) return std::nullopt;
  Authority authority{parsed->host_address(), parsed->port().empty() ? "80" : std::string(parsed->port())};
  std::ranges::transform(authority.host, authority.host.begin(), [](char c) { return urls::grammar::to_lower(c); });
  const bool is_v4 = parsed->host_type() == urls::host_type::ipv4;
  const bool is_v6 = parsed->host_type() == urls::host_type::ipv6;
  authority.is_address = is_v4 || is_v6;
  authority.is_loopback = authority.host == "localhost" || (is_v4 && parsed->host_ipv4_address().is_loopback()) ||
                          (is_v6 && parsed->host_ipv6_address().is_loopback());
  return authority;
}

}  // namespace plugboard::http
