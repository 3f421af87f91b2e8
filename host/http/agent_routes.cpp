#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/http/representation.hpp"
#include "plugboard/http/routes.hpp"
#include "plugboard/http/streams.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http::routes {

using wire::JsonKind;
using wire::JsonView;

namespace {

void stream_turn(const Call& call, dialects::AgentRequest request) {
  const auto on_stream = [responder = call.responder, format = stream_format_for(call.request),
                          meter = call.metrics.begin(call.instance->manifest().id, Metrics::Kind::turn)](
                             Result<std::shared_ptr<runtime::TurnStream>> turn) {
    const auto count_its_end = [meter](const runtime::TurnEvent& event) {
      if (const auto* error = std::get_if<runtime::Error>(&event)) return meter->fail(error->failure);
      if (dialects::ends_turn(event)) meter->succeed();
    };
    if (turn) return responder->respond(stream_response(std::move(*turn), format, count_its_end));
    meter->fail(turn.failure());
    responder->respond(error_response(turn.failure()));
  };
  call.instance->stream(std::move(request), on_stream);
}

void detach_turn(const Call& call, dialects::AgentRequest request) {
  const auto on_begun = [responder = call.responder](const Result<std::shared_ptr<runtime::DetachedTurn>>& begun) {
    if (!begun) return responder->respond(error_response(begun.failure()));
    responder->respond({.body = wire::ObjectWriter().string("turnId", (*begun)->facts().id).finish()});
  };
  const auto meter = call.metrics.begin(call.instance->manifest().id, Metrics::Kind::turn);
  call.instance->detach(std::move(request), on_begun, [meter](const Result<Reply>& reply) { meter->end(reply); });
}

}  // namespace

// The body's agentPath is ignored: the host starts only what a manifest names.
void connect(const Call& call) { call.instance->connect(call.pass_reply_on()); }

void authenticate(const Call& call) {
  const auto [method, meta] = call.body.pick("methodId", "_meta");
  if (!call.expect("methodId", method, JsonKind::string)) return;
  if (meta.has_value() && !call.expect("_meta", meta, JsonKind::object)) return;
  std::string params = wire::ObjectWriter().json("methodId", method.raw()).json("_meta", meta.raw()).finish();
  call.instance->forward({"", std::string(dialects::acp::kAuthenticate), std::move(params)}, call.pass_reply_on());
}

void forward(const Call& call) {
  auto request = dialects::AgentRequest::from_json(call.body.whole());
  if (!request) return call.fail(request.failure());
  const Metrics::Kind kind = request->opens_turn() ? Metrics::Kind::turn : Metrics::Kind::call;
  call.instance->forward(std::move(*request), call.pass_reply_on(kind), call.handle_for(kind));
}

void prompt(const Call& call) {
  const auto [session, text, blocks, detach] = call.body.pick("agentSessionId", "text", "prompt", "detach");
  if (!call.expect("agentSessionId", session, JsonKind::string)) return;
  if (detach.has_value() && !call.expect("detach", detach, JsonKind::boolean)) return;
  const bool has_blocks = blocks.has_value() && !text.has_value();
  if (has_blocks && !call.expect("prompt", blocks, JsonKind::array)) return;
  if (!has_blocks && !call.expect("text", text, JsonKind::string)) return;
  const std::string content = has_blocks ? std::string(blocks.raw()) : dialects::acp::text_content(text.raw());
  auto request = dialects::AgentRequest::prompt(session.string(), content);
  if (detach.is_true()) return detach_turn(call, std::move(request));
  stream_turn(call, std::move(request));
}

void cancel(const Call& call) {
  const JsonView session = call.body["agentSessionId"];
  if (!call.expect("agentSessionId", session, JsonKind::string)) return;
  call.instance->cancel(session.string(), call.pass_reply_on());
}

void permission(const Call& call) {
  const auto [session, id, outcome] = call.body.pick("agentSessionId", "permissionId", "outcome");
  if (!call.expect("agentSessionId", session, JsonKind::string)) return;
  if (!call.expect("permissionId", id, JsonKind::string)) return;
  if (!call.expect("outcome", outcome, JsonKind::object)) return;
  call.instance->answer_permission(session.string(), id.string(), std::string(outcome.raw()), call.pass_reply_on());
}

void permissions(const Call& call) {
  const auto waiting = call.instance->waiting_permissions();
  if (!waiting) return call.fail(waiting.failure());
  const auto session = call.request.query("agentSessionId");
  wire::ArrayWriter list;
  for (const dialects::WaitingPermission& each : *waiting) {
    if (!session || session == each.session_id) list.json(to_json(each));
  }
  call.reply(wire::ObjectWriter().json("permissions", list.finish()).finish());
}

void turns(const Call& call) {
  const auto kept = call.instance->detached_turns();
  if (!kept) return call.fail(kept.failure());
  const auto session = call.request.query("agentSessionId");
  wire::ArrayWriter list;
  for (const auto& each : *kept) {
    if (!session || session == each->facts().session_id) list.json(to_json(*each));
  }
  call.reply(wire::ObjectWriter().json("turns", list.finish()).finish());
}

void turn(const Call& call) {
  const auto kept = call.instance->detached_turns();
  if (!kept) return call.fail(kept.failure());
  const std::string& id = call.request.parameters.back();
  const auto found = std::ranges::find(*kept, id, [](const auto& each) { return each->facts().id; });
  if (found == kept->end()) {
    return call.fail(refusal(FailureKind::not_found, "turn_not_found",
                             fmt::format("the instance has no turn {}: only a detached one is kept, and only within "
                                         "turn-retention, max-turns and a quarter of max-memory",
                                         wire::quote(id))));
  }
  const auto after = call.resumed_position();
  if (!after) return call.fail(after.failure());
  call.responder->respond(
      stream_response(call.host.loop(), *found, after->value_or(0), stream_format_for(call.request)));
}

}  // namespace plugboard::http::routes
