#include "plugboard/inspector/page.hpp"

#include <map>

namespace plugboard::inspector {
namespace {

constexpr std::string_view kHtml = "text/html; charset=utf-8";
// Images may be data, which is how a tool gives one. Trusted Types leave the script no way to turn text into markup.
constexpr std::string_view kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

http::Response page_response(std::string body, std::string_view type, std::string_view policy) {
  return {.body = std::move(body),
          .content_type = std::string(type),
          .headers = {{"Content-Security-Policy", std::string(policy)},
                      {"Referrer-Policy", "same-origin"},
                      {"Cache-Control", "no-store"}}};
}

http::Response page_file(std::string_view name, std::string_view type) {
  static const std::map<std::string_view, std::string_view> files{
#include "page.inc"
  };
  return page_response(std::string(files.at(name)), type, kPagePolicy);
}

}  // namespace

void mount_page(http::Router& router, const std::string& prefix) {
  router.add("GET", prefix, [prefix](const http::Request& request, const auto& responder) {
    // The page names its files and routes relative to its own address.
    if (!request.target.starts_with(prefix + '/'))
      return responder->respond({.status = 308, .headers = {{"Location", prefix + '/'}}});
    responder->respond(page_file("index.html", kHtml));
  });
  const std::pair<std::string, std::string_view> parts[] = {{"inspector.js", "text/javascript; charset=utf-8"},
                                                            {"inspector.css", "text/css; charset=utf-8"}};
  for (const auto& part : parts) {
    router.add("GET", prefix + '/' + part.first, [part](const http::Request& /*request*/, const auto& responder) {
      responder->respond(page_file(part.first, part.second));
    });
  }
}

http::Response report_response(std::string html) {
  return page_response(std::move(html), kHtml, "frame-ancestors 'self'");
}

}  // namespace plugboard::inspector
