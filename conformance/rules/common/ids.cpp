#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/common.hpp"

namespace plugboard::conformance::common {
namespace {

Verdict echoes(Probe& plugin, const std::string& id) {
  plugin.open();
  plugin.collect_strays();
  plugin.write(plugin.frame(wire::encode_request(id, plugin.idle_method(), "{}")));
  plugin.wait_until([&] { return plugin.has_reply_or_stray(id); }, "answering the request with the id " + id);
  if (plugin.strays().empty()) return pass();
  const Message& reply = *plugin.strays().front();
  return fail("it answered the id " + id + " under the id " + describe(reply.id), reply.evidence(reply.id));
}

}  // namespace

Rules id_rules(const Milestones& after) {
  return {
      {.id = "jsonrpc/id/zero",
       .level = Level::must,
       .clause = "Messages",
       .requirement = "a request with the id 0, which is a host's first, is answered under that id",
       .usual_cause = "the id is tested for truth, so 0 passes for a notification, or is dropped by omitempty",
       .fix = "test whether the member is there, not whether it is true",
       .broken_by = "ignores-id-zero",
       .after = after.answers_idle,
       .check = [](Probe& plugin) { return echoes(plugin, "0"); }},
      {.id = "jsonrpc/id/string",
       .level = Level::must,
       .clause = "Messages",
       .requirement = "a string id comes back as the same string",
       .usual_cause = "ids are parsed as integers",
       .fix = "keep the id as whatever JSON value it was",
       .broken_by = "converts-string-ids",
       .after = after.answers_idle,
       .check = [](Probe& plugin) { return echoes(plugin, R"("77")"); }},
      {.id = "jsonrpc/id/64-bit",
       .level = Level::info,
       .clause = "Messages",
       .requirement = "an id above 2^53 comes back with its digits unchanged",
       .usual_cause =
           "the JSON parser reads every number as a double, as JavaScript's does; hosts that count from 0 never notice",
       .fix =
           "copy the id's source text (Go: json.RawMessage; JavaScript: the context argument of a JSON.parse reviver)",
       .broken_by = "rounds-ids",
       .after = after.answers_idle,
       .check = [](Probe& plugin) { return echoes(plugin, "9007199254740993"); }},
  };
}

}  // namespace plugboard::conformance::common
