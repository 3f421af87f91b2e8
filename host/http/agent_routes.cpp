#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/http/routes.hpp"
#include "plugboard/http/streams.hpp"

namespace plugboard::http::routes {

using wire::JsonKind;
using wire::JsonView;

// The body's agentPath is ignored: the host starts only what a manifest names.
void connect(const Call& call) { call.instance->connect(call.pass_reply_on()); }

void forward(const Call& call) {
  auto request = dialects::AgentRequest::from_json(call.body);
  if (!request) return call.fail(request.failure());
  const Metrics::Kind kind = request->opens_turn() ? Metrics::Kind::turn : Metrics::Kind::call;
  call.instance->forward(std::move(*request), call.pass_reply_on(kind), call.handle_for(kind));
}

void prompt(const Call& call) {
  const auto [session, text, blocks] = call.body.pick("agentSessionId", "text", "prompt");
  if (!call.expect("agentSessionId", session, JsonKind::string)) return;
  const bool has_blocks = blocks.has_value() && !text.has_value();
  if (has_blocks && !call.expect("prompt", blocks, JsonKind::array)) return;
  if (!has_blocks && !call.expect("text", text, JsonKind::string)) return;
  const std::string content = has_blocks ? std::string(blocks.raw()) : dialects::acp::text_content(text.raw());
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
  call.instance->stream(dialects::AgentRequest::prompt(session.string(), content), on_stream);
}

void cancel(const Call& call) {
  const JsonView session = call.body["agentSessionId"];
  if (call.expect("agentSessionId", session, JsonKind::string))
    call.instance->cancel(session.string(), call.pass_reply_on());
}

void permission(const Call& call) {
  const auto [session, id, outcome] = call.body.pick("agentSessionId", "permissionId", "outcome");
  if (call.expect("agentSessionId", session, JsonKind::string) && call.expect("permissionId", id, JsonKind::string) &&
      call.expect("outcome", outcome, JsonKind::object)) {
    call.instance->answer_permission(session.string(), id.string(), std::string(outcome.raw()), call.pass_reply_on());
  }
}

}  // namespace plugboard::http::routes
