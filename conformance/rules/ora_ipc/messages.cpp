
#include "plugboard/conformance/rules/ora_ipc/conversation.hpp"
#include "plugboard/conformance/rules/ora_ipc/suite.hpp"
#include "plugboard/dialects/ora_ipc/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::ora_ipc {
namespace {

Verdict echoes_any_id(Probe& plugin) {
  plugin.open();
  plugin.provoke();
  for (const std::string& text :
       {std::string("0"), std::string("a \"quoted\" id"), std::string(spec::kMaxIdBytes, 'x')}) {
    const std::string id = wire::json_string(text);
    plugin.write(plugin.frame(wire::encode_request(id, plugin.idle_method(), "{}")));
    plugin.reply_to(id);
  }
  return pass();
}

// Clients call it without being told that it exists. The $/hello that follows a pong is part of the plugin's output.
Verdict answers_ping(Probe& plugin) {
  plugin.open();
  if (plugin.call("ping").result.present()) plugin.wait_for_notification(std::chrono::milliseconds(250));
  plugin.round_trip();
  return pass();
}

Verdict pong_has_its_shape(Probe& plugin) {
  plugin.open();
  const Message& reply = plugin.call("ping");
  if (reply.error.present()) return skip("the plugin has no ping, which is optional");
  return expect_answer(reply.result["pong"].is_true(), "ping", reply);
}

}  // namespace

common::Rules message_rules() {
  return {
      {.id = spec::findings::kShapeMismatch,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "a frame's type is that of its message: 1 request, 2 response, 3 notification",
       .usual_cause = "every frame is sent with the same type, or a response copies the type of its request",
       .fix = R"(use 2 for a message with "result" or "error", 1 for one with "method" and "id", 3 for "method" alone)",
       .broken_by = "response-as-request",
       .after = kInitializeAnswered},
      {.id = wire::findings::kDuplicateKey,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "no object has the same key twice",
       .usual_cause = "JSON is put together from pieces of text, or two fields serialise under one name",
       .fix = "build the value first, and serialise it once",
       .broken_by = "duplicate-key",
       .after = kInitializeAnswered},
      {.id = wire::findings::kBadParams,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "params are an object, or absent",
       .usual_cause = "arguments are passed by position, or missing params are written as null",
       .fix = R"(pass arguments by name, and leave "params" out when there are none)",
       .broken_by = "array-params",
       .after = kInitializeAnswered},
      {.id = findings::kOwnIds,
       .level = Level::should,
       .clause = "Messages",
       .requirement = "the plugin's own requests have ids of the form p:<n>",
       .cause = "its ids look like the host's, so logs and traces cannot tell the two apart",
       .fix = "number your requests p:1, p:2 and so on",
       .broken_by = "host-style-id",
       .after = kInitializeAnswered},
      {.id = "jsonrpc/id/opaque",
       .level = Level::should,
       .clause = "Messages",
       .requirement = "any id of up to 128 bytes comes back unchanged, not only h:<n>",
       .usual_cause = "the id is parsed, shortened, or pasted into the response without escaping",
       .fix = "treat the id as an opaque string",
       .broken_by = "truncates-id",
       .after = common::kUnknownMethodAnswered,
       .check = echoes_any_id},
      {.id = "ping/answered",
       .level = Level::must,
       .clause = "Lifecycle",
       .requirement = "ping is answered, if only with an error, and the plugin goes on serving",
       .usual_cause = "its handler crashes or never returns",
       .fix = R"(answer {"pong": true, "timestamp": <ms>}, or the error -32601)",
       .broken_by = "dies-on-ping",
       .after = "jsonrpc/params/optional",
       .check = answers_ping},
      {.id = "ping/shape",
       .level = Level::should,
       .clause = "Lifecycle",
       .requirement = R"(a plugin that has ping answers it with {"pong": true, ...})",
       .usual_cause = "ping has a result of the plugin's own design, which health checks do not recognise",
       .fix = R"(answer {"pong": true, "timestamp": <ms>})",
       .broken_by = "bad-pong",
       .after = "ping/answered",
       .check = pong_has_its_shape},
  };
}

}  // namespace plugboard::conformance::ora_ipc
