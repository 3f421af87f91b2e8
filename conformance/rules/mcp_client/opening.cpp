
#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp_client/suite.hpp"

namespace plugboard::conformance::mcp_client {
namespace {

constexpr std::string_view kLeavesOtherRevision = "client/version/disconnects";
constexpr std::string_view kFallsBack = "client/probe/any-error";

// Null if it has sent nothing but what opens a connection.
const Message* first_work(const McpClientProbe& client) {
  for (const auto& connection : client.connections()) {
    for (const Message* const each : connection.from_client) {
      const bool opens = each->method.equals(spec::kInitialize) || each->method.equals(spec::kDiscover) ||
                         each->method.equals(spec::kPing);
      if (each->kind() == wire::MessageKind::request && !opens) return each;
    }
  }
  return nullptr;
}

// What it does here is what the other rules may expect of it.
Verdict opens_and_works(McpClientProbe& client) {
  client.run(Eras::both);
  client.await_first_message();
  client.wait_until([&] { return first_work(client) != nullptr; }, "asking the server for anything, such as its tools");
  client.let_finish();
  if (client.has_sent(spec::kListTools)) client.saw(occasions::kList);
  if (client.has_sent(spec::kCallTool)) client.saw(occasions::kCall);
  if (client.has_sent(spec::kListen)) client.saw(occasions::kListen);
  if (client.has_exited_with_zero()) client.saw(occasions::kEndsWell);
  return pass();
}

Verdict opens_legacy_server(McpClientProbe& client) {
  // The delay shows whether it waits for the answer.
  client.run(Eras::legacy, R"({"method": "initialize", "do": [{"delay": 0.1}, "next"]})");
  client.let_finish();
  if (!client.has_sent(spec::kInitialize)) return skip("it speaks only the modern era");
  return gets_through(client, "speaks only the revisions with a handshake");
}

Verdict falls_back_after(McpClientProbe& client, std::string_view probe_steps, std::string_view what) {
  need(client, occasions::kProbe);
  client.run(Eras::legacy, fmt::format(R"({{"method": "server/discover", "do": {}}})", probe_steps));
  client.await(spec::kDiscover);
  const auto has_fallen_back = [&] { return client.has_sent(spec::kInitialize); };
  // Some wait for 10 s.
  if (client.happens_within(has_fallen_back, client.options().timeout * 3 / 2)) return pass();
  if (!client.exit() && probe_steps == R"("hang")")
    return gap("it was still waiting for an answer to its probe; raise --timeout");
  return fail(fmt::format("when the server {}, it sent no initialize", what));
}

Verdict stays_modern_after_refusal(McpClientProbe& client) {
  need(client, occasions::kProbe);
  client.run(Eras::both,
             R"({"method": "server/discover", "fail": {"code": -32022, "message": "unsupported protocol version",
                             "data": {"supported": ["2999-01-01"], "requested": "${params._meta.${state.version}}"}}})");
  client.let_finish();
  return expect(!client.has_sent(spec::kInitialize),
                "it sent initialize to a server that had named 2999-01-01 as its only revision");
}

bool goes_on_with(McpClientProbe& client, std::string_view revision) {
  client.run(Eras::legacy, "", fmt::format(R"("state": {{"legacy": ["{}"]}})", revision));
  client.await(spec::kInitialize);
  client.let_finish();
  return first_work(client) != nullptr;
}

Verdict leaves_other_revision(McpClientProbe& client) {
  return expect(!goes_on_with(client, "1999-01-01"), "it went on with a server that speaks only 1999-01-01");
}

Verdict offers_its_newest(McpClientProbe& client) {
  const bool speaks_newest = goes_on_with(client, spec::revisions::kLastLegacy);
  const Message& initialize = *client.all_sent(spec::kInitialize).front();
  const wire::JsonView offer = initialize.params["protocolVersion"];
  if (!speaks_newest || offer.string() >= spec::revisions::kLastLegacy) return pass();
  return fail(fmt::format("it offers {}, but goes on with {}", describe(offer), spec::revisions::kLastLegacy),
              initialize.evidence(offer));
}

// A command that is told to use a tool may do so, so tools stay declared.
Verdict respects_capabilities(McpClientProbe& client) {
  client.run(Eras::both, "", R"("state": {"capabilities": {"tools": {}}})");
  client.let_finish();
  for (const auto& connection : client.connections()) {
    for (const Message* const each : connection.from_client) {
      const std::string method = each->method.string();
      const std::string feature = method.substr(0, method.find('/'));
      if (feature == "resources" || feature == "prompts" || feature == "logging" || feature == "completion")
        return fail(fmt::format("it sent {} to a server that declares only tools", wire::quote(method)),
                    each->evidence(each->method));
    }
  }
  return pass();
}

}  // namespace

common::Rules opening_rules() {
  return {
      {.id = kOpens,
       .level = Level::must,
       .requirement = "the client starts the server, opens it and asks for something",
       .usual_cause = "its command does not name the server where the client looks for it",
       .fix = "put {server} in the command where the server's program belongs, or {config} for a .mcp.json; make it "
              "list the tools and call echo",
       .broken_by = "never-starts",
       .check = opens_and_works},
      {.id = kOpensLegacy,
       .level = Level::must,
       .requirement = "a client that has the handshake works with a server that has nothing else, as most servers do",
       .usual_cause = "after its fallback it still expects the members of modern results",
       .fix = "remember the era for the process, and read results by that",
       .broken_by = "needs-result-type-in-legacy",
       .after = kOpens,
       .check = opens_legacy_server},
      {.id = findings::kNotFirst,
       .level = Level::must,
       .requirement = "a request without the modern _meta comes only after initialize",
       .usual_cause = "the handshake is left out, which some servers let pass",
       .fix = "send initialize first (TypeScript: client.connect(); Python: session.initialize())",
       .broken_by = "asks-before-initialize",
       .after = kOpensLegacy},
      {.id = findings::kTooEarly,
       .level = Level::should,
       .requirement = "nothing but ping is sent until initialize has been answered",
       .usual_cause = "the requests are sent one after the other without waiting",
       .fix = "wait for the answer, which has the revision and the capabilities",
       .broken_by = "does-not-wait",
       .after = kOpensLegacy},
      {.id = findings::kNotInitialized,
       .level = Level::must,
       .requirement = "notifications/initialized follows the answer to initialize",
       .cause = "it is left out, and servers on the Python SDK then refuse every request",
       .fix = "send it before any other request",
       .broken_by = "never-confirms",
       .after = kOpensLegacy},
      {.id = kLeavesOtherRevision,
       .level = Level::should,
       .requirement = "the client goes no further with a server whose revision it does not speak",
       .cause = "the protocolVersion in the answer is not looked at",
       .fix = "close the connection, and tell the user",
       .broken_by = "any-version",
       .after = kOpensLegacy,
       .check = leaves_other_revision},
      {.id = "client/version/offers-newest",
       .level = Level::should,
       .requirement = "initialize offers the newest revision that the client speaks",
       .usual_cause = "the offer is a constant that was not raised",
       .fix = "offer the newest; the server names an older one if it has to",
       .broken_by = "offers-old-revision",
       .after = kOpensLegacy,
       .check = offers_its_newest,
       .follows_from = {kLeavesOtherRevision},
       .informed_by = {kLeavesOtherRevision}},
      {.id = "client/capabilities/respected",
       .level = Level::must,
       .requirement =
           "resources, prompts, logging and completion are not used with a server that does not declare them",
       .cause = "the server's capabilities are not looked at",
       .fix = "look first (TypeScript: getServerCapabilities(); Python: the result of initialize())",
       .broken_by = "ignores-capabilities",
       .after = kOpens,
       .check = respects_capabilities},
      {.id = findings::kMeta,
       .level = Level::must,
       .requirement = "each modern request has the protocolVersion and the clientCapabilities in its _meta",
       .usual_cause = "they are sent only with the probe, or lack the prefix io.modelcontextprotocol/",
       .fix = "add both to every request; a server remembers nothing",
       .broken_by = "meta-only-in-probe",
       .after = kOpens,
       .occasion = occasions::kModern},
      {.id = findings::kNoInfo,
       .level = Level::should,
       .requirement = "each modern request has the clientInfo in its _meta",
       .usual_cause = "it was left out, so servers and their logs cannot name the client",
       .fix = R"(add "io.modelcontextprotocol/clientInfo": {"name": ..., "version": ...})",
       .broken_by = "no-client-info",
       .after = kOpens,
       .occasion = occasions::kModern},
      {.id = findings::kNoProbe,
       .level = Level::should,
       .requirement = "server/discover comes before the first modern request, which a legacy server might run",
       .usual_cause = "the server is taken to be modern",
       .fix = "probe first",
       .broken_by = "never-probes",
       .after = kOpens,
       .occasion = occasions::kModern},
      {.id = kFallsBack,
       .level = Level::must,
       .requirement = "the fallback to initialize follows any error to the probe, not only -32601",
       .cause = "the fallback is tied to one code, though servers on the Python SDK send -32602",
       .fix = "fall back on every error but -32022",
       .broken_by = "falls-back-on-one-code",
       .after = kOpensLegacy,
       .check =
           [](McpClientProbe& client) {
             return falls_back_after(client, R"({"fail": {"code": -32602, "message": "Invalid request parameters"}})",
                                     "answered the probe with -32602");
           }},
      {.id = "client/probe/silence",
       .level = Level::should,
       .requirement = "the fallback to initialize also follows a probe that gets no answer",
       .usual_cause = "the probe's timeout ends the connection",
       .fix = "give the probe a few seconds, and then send initialize",
       .broken_by = "gives-up-on-silence",
       .after = kOpensLegacy,
       .check = [](McpClientProbe& client) { return falls_back_after(client, R"("hang")", "ignored the probe"); },
       .follows_from = {kFallsBack}},
      {.id = "client/probe/exit",
       .level = Level::info,
       .requirement = "a server that exits on the probe, as those on the Rust SDK do, is started again without one",
       .usual_cause = "the exit is taken for a failed start",
       .fix = "start it again and send initialize, or probe in a process of its own",
       .broken_by = "gives-up-on-exit",
       .after = kOpensLegacy,
       .check =
           [](McpClientProbe& client) { return falls_back_after(client, R"({"exit": 1})", "exited on the probe"); }},
      {.id = "client/probe/no-fallback-on-version",
       .level = Level::should,
       .requirement = "after the error -32022 the client takes a revision that the server lists, or gives up; it does "
                      "not try initialize",
       .cause = "that error is taken for a legacy server's",
       .fix = "choose from data.supported, and tell the user if nothing there will do",
       .broken_by = "falls-back-on-version-error",
       .after = kOpens,
       .check = stays_modern_after_refusal},
  };
}

}  // namespace plugboard::conformance::mcp_client
