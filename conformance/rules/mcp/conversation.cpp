#include "plugboard/conformance/rules/mcp/conversation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/mcp/question_audit.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

// The result for a question of the server's. An elicitation is declined, as it may ask for consent to do harm.
std::string stand_in_for(Probe& server, const std::string& method) {
  if (method == "roots/list") {
    const std::string root =
        ObjectWriter().string("uri", process::file_uri(server.scratch())).string("name", "scratch").finish();
    return fmt::format(R"({{"roots":[{}]}})", root);
  }
  if (method == "elicitation/create") return R"({"action":"decline"})";
  return R"({"role":"assistant","content":{"type":"text","text":"A stand-in."},"model":"stand-in","stopReason":"endTurn"})";
}

// The whole response.
std::string answer_to(Probe& server, const Message& request, JsonView capabilities) {
  const std::string method = request.method.string();
  if (method == spec::kPing) return wire::encode_result(request.id.raw(), "{}");
  if (auto listed = common::listed_answer(server, request)) return std::move(*listed);
  const bool is_known = std::ranges::count(spec::kQuestions, method, &spec::Question::method) > 0;
  if (!is_known || !missing_capability(capabilities, method, request.params).empty())
    return wire::encode_error(request.id.raw(), wire::method_not_found(method));
  return wire::encode_result(request.id.raw(), stand_in_for(server, method));
}

}  // namespace

McpConversation& opened(Probe& server) {
  server.open();
  return server.conversation<McpConversation>();
}

std::string modern_params(std::string_view revision) {
  return spec::with_meta({}, JsonView(spec::modern_meta("{}", revision)));
}

void send_cancel(Probe& server, const std::string& id) {
  server.notify(spec::kCancelled, spec::cancel_params(id, "no longer needed"));
}

Verdict refuses_params(Probe& server, std::string_view method, const std::string& params, std::string_view what) {
  server.open();
  server.provoke();
  const Message& reply = server.call(method, params);
  server.discard_provoked_findings();
  return expect_answer(reply.is_error(wire::error_codes::kInvalidParams), what, reply);
}

std::string McpConversation::capabilities(const Probe& server) const {
  if (!offered_.empty()) return offered_;
  ObjectWriter listed;
  for (const auto& [method, capability] : spec::kQuestions) {
    if (std::ranges::count(server.options().reverse, method, &ReverseReply::method) > 0) listed.json(capability, "{}");
  }
  return listed.finish();
}

const Message& McpConversation::greet(Probe& server) {
  if (is_modern(server)) meta_ = spec::modern_meta(capabilities(server));
  const std::string_view method = is_modern(server) ? spec::kDiscover : spec::kInitialize;
  const std::string params =
      is_modern(server) ? "{}" : spec::initialize_params(server.run_context().suite.revision, capabilities(server));
  const Message& reply = server.call(method, params, kStartPatience);
  const bool lists_revision = !is_modern(server) || spec::has_modern(reply.result["supportedVersions"]);
  if (reply.result.present() && lists_revision) return reply;
  Verdict refused = expect_answer(false, wire::quote(method), reply);
  refused.log = server.traceback_of_request();
  throw Interrupted{refused};
}

void McpConversation::open(Probe& server) {
  greet(server);
  if (!is_modern(server)) return server.notify(spec::kInitialized);
  // As clients do. A server of both eras may settle on one only now.
  if (declares("tools")) server.call(spec::kListTools, "{}", kStartPatience);
}

// The "_meta" goes in as text, since some rules are about the spelling of a request.
std::string McpConversation::with_dialect_members(std::string payload) const {
  if (meta_.empty()) return payload;
  wire::Envelope request;
  const bool is_valid = !wire::parse_envelope(payload, {}, request);
  if (!is_valid || request.kind() != wire::MessageKind::request) return payload;
  if (!request.params.is_object() || request.params["_meta"].present()) return payload;
  const std::string member = fmt::format(R"("_meta":{}{})", meta_, request.params.members().empty() ? "" : ",");
  const auto inside = static_cast<std::size_t>(request.params.raw().data() - payload.data()) + 1;
  return payload.insert(inside, member);
}

std::vector<JsonView> McpConversation::list(Probe& server, const List& which) {
  constexpr std::size_t kMostPages = 1000;
  std::vector<JsonView> items;
  std::set<std::string_view> cursors;
  for (JsonView cursor;;) {
    const Message& page =
        server.succeed(which.method, ObjectWriter().json("cursor", cursor.raw()).finish(), kStartPatience);
    std::ranges::copy(page.result[which.member].elements(), std::back_inserter(items));
    cursor = page.result["nextCursor"];
    if (!cursor.is_string() || (cursor.equals("") && !is_modern(server))) return items;
    if (!cursors.insert(cursor.raw()).second) {
      throw Interrupted{fail(
          fmt::format("{} gives the cursor {} a second time, so its pages never end", which.method, describe(cursor)),
          page.evidence(cursor))};
    }
    if (cursors.size() == kMostPages)
      throw Interrupted{fail(fmt::format("{} has over {} pages", which.method, kMostPages))};
  }
}

JsonView McpConversation::tools(Probe& server) {
  if (!tools_.empty()) return JsonView(tools_);
  wire::ArrayWriter callable;
  for (const JsonView tool : declares("tools") ? list(server, kTools) : std::vector<JsonView>()) {
    if (!tool["name"].is_string()) continue;
    if (tool["execution"]["taskSupport"].equals("required")) {
      common::declare_uncallable(server, tool["name"].string(), "it runs only as a task");
    } else {
      callable.json(tool.raw());
    }
  }
  tools_ = callable.finish();
  common::declare_tools(server, JsonView(tools_));
  return JsonView(tools_);
}

std::string McpConversation::call_params(const SafeCall& call) {
  ++tokens_;
  // Clients use both numbers and strings.
  const std::string token = tokens_ % 2 == 0 ? std::to_string(1000 + tokens_) : fmt::format(R"("token-{}")", tokens_);
  const std::string params = ObjectWriter()
                                 .string("name", call.method)
                                 .json("arguments", call.params)
                                 .json("_meta", ObjectWriter().json(spec::meta::kProgressToken, token).finish())
                                 .finish();
  return spec::with_meta(JsonView(params), JsonView(meta_));
}

std::string McpConversation::send_call(Probe& server, const SafeCall& call) {
  return server.request(spec::kCallTool, call_params(call));
}

std::string McpConversation::with_input(Probe& server, JsonView params, JsonView result) const {
  const std::string offered = capabilities(server);
  ObjectWriter inputs;
  for (const auto& [key, question] : result["inputRequests"].members()) {
    Message asked;
    asked.id = JsonView("0");
    asked.method = question["method"];
    asked.params = question["params"];
    const std::string response = answer_to(server, asked, JsonView(offered));
    if (!JsonView(response)["result"].present()) return "";
    inputs.json(key.string(), JsonView(response)["result"].raw());
  }
  ObjectWriter again;
  for (const auto& [key, value] : params.members()) again.json(key.string(), value.raw());
  again.json("inputResponses", result["inputRequests"].present() ? inputs.finish() : "");
  return again.json("requestState", result["requestState"].raw()).finish();
}

const Message& McpConversation::call_in_rounds(Probe& server, std::string_view method, const std::string& params) {
  constexpr int kMostRounds = 10;
  const Message* reply = &server.call(method, params, kCallPatience);
  for (int round = 1; round < kMostRounds; ++round) {
    if (!is_modern(server) || !reply->result["resultType"].equals("input_required")) break;
    const std::string again = with_input(server, JsonView(params), reply->result);
    if (again.empty()) break;
    reply = &server.call(method, again, kCallPatience);
  }
  return *reply;
}

// Most servers name the tool that they did not find.
SafeCall McpConversation::echo_request(Probe& server, std::string_view text) {
  server.open();
  // Most servers name the tool that they did not find. One that stops there would seem to stop at the text.
  if (!declares("tools") || server.ledger().has(kStopsAtUnknownTool))
    return {std::string(server.idle_method()), ObjectWriter().string("text", text).finish()};
  return {
      std::string(spec::kCallTool),
      ObjectWriter().string("name", fmt::format("{}-{}", common::kUnknownTool, text)).json("arguments", "{}").finish()};
}

std::vector<SafeCall> McpConversation::allowed_calls(Probe& server) {
  return common::allowed_calls(server, tools(server));
}

const Message& McpConversation::make_call(Probe& server, const SafeCall& call) {
  tools(server);
  return call_in_rounds(server, spec::kCallTool, call_params(call));
}

bool McpConversation::has_succeeded(const Message& reply) const {
  return reply.result.present() && !is_tool_error(reply) && !reply.result["resultType"].equals("input_required");
}

void McpConversation::on_request_or_notification(Probe& server, const Message& message) {
  if (message.kind() == wire::MessageKind::notification) return audit.on_notification(server, message);
  audit.on_request(server, message);
  // Also in the modern era, where it is a fault, so that the other rules can be tried.
  server.answer(answer_to(server, message, audit.client_capabilities()));
}

}  // namespace plugboard::conformance::mcp
