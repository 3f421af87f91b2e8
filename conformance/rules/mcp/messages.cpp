#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/findings.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"

namespace plugboard::conformance::mcp {
namespace {

Verdict ignores_unknown_meta(Probe& server) {
  server.open();
  const std::string params = R"({"_meta":{"com.example/trace":"1"}})";
  const std::string whole =
      is_modern(server) ? spec::with_meta(wire::JsonView(params), wire::JsonView(spec::modern_meta("{}"))) : params;
  const Message& reply = server.call(spec::kListTools, whole, kStartPatience);
  return expect_answer(reply.result.present(), "tools/list with an unknown key in its _meta", reply);
}

Verdict reads_trailing_space(Probe& server) {
  server.open();
  server.provoke();
  const std::string id = server.next_id();
  std::string line = server.frame(server.idle_message(id));
  server.write(line.insert(line.size() - 1, " "));
  server.await_idle(id);
  return pass();
}

}  // namespace

common::Rules message_rules() {
  return common::under(
      "Messages",
      {{.id = spec::findings::kResultNotObject,
        .level = Level::must,
        .requirement = "each result is an object",
        .usual_cause = "a handler that has nothing to return gives null, or a list is sent bare",
        .fix = R"(send {} for nothing, and a list under its name, as in {"tools": [...]})",
        .broken_by = "null-result",
        .after = kStartAnswered},
       {.id = wire::findings::kBadParams,
        .level = Level::must,
        .requirement = "params are an object, or are left out",
        .usual_cause = "the serialiser writes null for absent params",
        .fix = "leave the member out; clients on the TypeScript SDK drop such a message",
        .broken_by = "null-params",
        .after = kStartAnswered},
       {.id = findings::kShape,
        .level = Level::must,
        .requirement =
            "each result, request and notification has the members that MCP defines for it, with their types",
        .usual_cause = "a member is missing or misnamed",
        .fix = "put right what the message names (TypeScript: let tsc check it against the SDK's types; Python: return "
               "the classes of mcp.types)",
        .broken_by = "no-server-version",
        .after = kStartAnswered,
        .causes = {{signs::kNull, "the serialiser writes null for a value that is not set", "null-description",
                    "leave the member out, since clients on the TypeScript SDK refuse the whole message (TypeScript: "
                    "undefined in place of null; Python: model_dump(exclude_none=True); Go: omitempty)"}}},
       {.id = "messages/meta-ignored",
        .level = Level::must,
        .requirement = "a request is served whatever else its _meta has",
        .usual_cause = "params are read strictly, and any unknown member is refused",
        .fix = "allow _meta with any keys, since clients put their own there (Rust: no deny_unknown_fields; Go: no "
               "DisallowUnknownFields)",
        .broken_by = "refuses-meta",
        .after = kToolsListed,
        .check = ignores_unknown_meta},
       {.id = "json/reads-trailing-space",
        .level = Level::should,
        .requirement = "a request with a space before its line feed is answered; no known client sends one",
        .usual_cause = "only a line end may follow the value, as in the official Go SDK",
        .fix = "read a whole line, and then parse that",
        .broken_by = "dies-on-trailing-space",
        .after = "json/reads-any-spelling",
        .check = reads_trailing_space},
       {.id = findings::kBase64,
        .level = Level::must,
        .requirement = "the data of an image or a sound, and the blob of a resource, are base64",
        .usual_cause = "the bytes are sent as text, or a path or a URL stands in their place",
        .fix = R"(encode them (TypeScript: buffer.toString("base64"); Python: base64.b64encode(data).decode()))",
        .broken_by = "raw-image",
        .after = kStartAnswered,
        .occasion = occasions::kBinary,
        .causes = {{signs::kDataUrl, "it is a data URL", "data-url-image", R"(send only what follows "base64,")"}}},
       {.id = findings::kLaterContent,
        .level = Level::should,
        .requirement = "content has only the types of the revision in use",
        .cause = "the result is the same whichever revision was agreed on",
        .fix = "send an older client text in its place; neither official SDK does that for you",
        .broken_by = "links-in-any-revision",
        .after = kCallAnswered,
        .revisions = {.until = spec::revisions::kWithBatches}}});
}

}  // namespace plugboard::conformance::mcp
