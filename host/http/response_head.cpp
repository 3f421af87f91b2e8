#include "plugboard/http/response_head.hpp"

#include <algorithm>
#include <ctime>

#include <boost/beast/core/string.hpp>
#include <boost/beast/http/status.hpp>
#include <fmt/chrono.h>

namespace plugboard::http {
namespace {

using namespace std::string_view_literals;

std::string_view date_now() {
  thread_local std::time_t second = 0;
  thread_local std::string text;
  const std::time_t now = std::time(nullptr);
  if (now != second) text = fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(now));
  second = now;
  return text;
}

}  // namespace

bool has_line_end_in_head(const Response& response) {
  const auto has_line_end = [](std::string_view text) {
    return text.find('\r') != std::string_view::npos || text.find('\n') != std::string_view::npos;
  };
  return has_line_end(response.content_type) || std::ranges::any_of(response.headers, [&](const auto& header) {
           return has_line_end(header.first) || has_line_end(header.second);
         });
}

bool may_have_body(const Response& response) { return response.status != 204 && response.status != 304; }

// Written directly, as Beast's serializer costs a tenth of a small call.
std::string head_for(const Response& response, unsigned version, bool keep_alive) {
  const bool is_http10 = version < kHttp11;
  const std::string_view reason =
      boost::beast::http::obsolete_reason(boost::beast::http::int_to_status(response.status));
  constexpr std::size_t kUsualHeadBytes = 256;
  std::string head;
  // The session puts a small body behind it.
  head.reserve(kUsualHeadBytes + std::min(response.body.size(), kLargestBodyInHead));
  head += is_http10 ? "HTTP/1.0 "sv : "HTTP/1.1 "sv;
  head.append(std::to_string(response.status)).append(" "sv).append(reason);
  const auto add = [&head](std::string_view name, std::string_view value) {
    head.append("\r\n"sv).append(name).append(": "sv).append(value);
  };
  const auto is_date = [](const auto& header) { return boost::beast::iequals(header.first, "Date"); };
  if (std::ranges::none_of(response.headers, is_date)) head.append("\r\nDate: "sv).append(date_now());
  head.append("\r\nContent-Type: "sv).append(response.content_type).append("\r\nX-Content-Type-Options: nosniff"sv);
  for (const auto& [name, value] : response.headers) add(name, value);
  if (is_http10 && keep_alive) add("Connection", "keep-alive");
  if (!is_http10 && !keep_alive) add("Connection", "close");
  if (response.stream) add("Cache-Control", "no-store");
  if (may_have_body(response)) {
    if (!response.stream) head.append("\r\nContent-Length: "sv).append(std::to_string(response.body.size()));
    if (response.stream && !is_http10) add("Transfer-Encoding", "chunked");
  }
  head.append("\r\n\r\n"sv);
  return head;
}

}  // namespace plugboard::http
