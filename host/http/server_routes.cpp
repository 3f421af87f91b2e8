#include "plugboard/http/routes.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http::routes {

void health(const Call& call) {
  const bool is_well = !call.host.is_shutting_down();
  call.responder->respond({is_well ? 200 : 503, is_well ? R"({"status":"ok"})" : R"({"status":"stopping"})"});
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
