#include "plugboard/http/guard.hpp"
#include "plugboard/http/routes.hpp"
#include "plugboard/http/tickets.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http::routes {

// The guard has seen that the request's token is the server's, or that the server has none.
void ticket(const Call& call) {
  const wire::JsonView path = call.body["path"];
  const auto made = make_ticket(bearer_token_of(call.request), path.string(), Clock::now());
  if (!made) return call.fail(invalid_request(must_be("path", "a URL's path, such as /api/plugins/ID/events", path)));
  call.reply(wire::ObjectWriter().string("ticket", *made).integer("expiresIn", kTicketLife.count()).finish());
}

void health(const Call& call) {
  if (call.host.is_shutting_down()) return call.responder->respond({503, R"({"status":"stopping"})"});
  call.reply(R"({"status":"ok"})");
}

void show_metrics(const Call& call) {
  call.responder->respond({200, call.metrics.text(call.host), "text/plain; version=0.0.4; charset=utf-8"});
}

void openapi(const Call& call) {
  constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
#include "openapi.inc"
  };
  call.reply(wire::compact(kFiles[0].second));
}

}  // namespace plugboard::http::routes
