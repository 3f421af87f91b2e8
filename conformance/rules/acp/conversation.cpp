#include "plugboard/conformance/rules/acp/conversation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {

namespace spec = dialects::acp;
using wire::JsonView;

void AcpConversation::open(Probe& plugin) {
  const std::string params =
      transcript::with_member(JsonView(spec::initialize_params()), "clientCapabilities", client_capabilities);
  const Message& reply = plugin.succeed("initialize", params, kAgentPatience);
  if (reply.result["protocolVersion"].integer().value_or(spec::kProtocolVersion) != spec::kProtocolVersion) {
    throw Interrupted{fail("it does not speak version 1"), wire::Finding{findings::kVersion, ""}};
  }
}

void AcpConversation::improvise(Probe& plugin, Dice& dice) {
  const dialects::AgentRequest request = agent_.choose(plugin, dice);
  request.method == "session/cancel" ? plugin.notify(request.method, request.params)
                                     : static_cast<void>(plugin.request(request.method, request.params));
}

void AcpConversation::on_answer(Probe& plugin, const Message& request, const Message& response) {
  audit_.on_answer(plugin, request, response);
  agent_.on_answer(request.whole, response.result);
  if (request.method.equals("initialize")) agent_capabilities_ = response.result["agentCapabilities"];
}

void AcpConversation::on_initiative(Probe& plugin, const Message& message) {
  audit_.on_initiative(plugin, message);
  if (message.kind() != wire::MessageKind::request) {
    if (message.method.equals("session/update")) updates.push_back(&message);
    return;
  }
  if (message.method.string().starts_with("terminal/") && audit_.has_offered("terminal")) {
    return plugin.answer(wire::encode_result(message.id.raw(), serve_terminal(message)));
  }
  const bool asks_permission = message.method.equals("session/request_permission");
  if (asks_permission && permissions == Permissions::left_open) return open_permissions.push_back(&message);
  if (!asks_permission || permissions == Permissions::rejected ||
      !is_edit_in_scratch(plugin, message.params["toolCall"])) {
    return plugin.answer(refusal_for_agent(message));
  }
  // Never "always", which an agent may remember.
  std::string outcome(dialects::kCancelledOutcome);
  for (const JsonView option : message.params["options"].elements()) {
    if (option["kind"].equals("allow_once")) outcome = spec::selected_outcome(option);
  }
  plugin.answer(wire::encode_result(message.id.raw(), wire::ObjectWriter().json("outcome", outcome).finish()));
}

std::string AcpConversation::serve_terminal(const Message& request) {
  if (request.method.equals("terminal/create")) {
    return wire::ObjectWriter()
        .string("terminalId", *open_terminals.insert(fmt::format("terminal-{}", ++terminals_)).first)
        .finish();
  }
  if (request.method.equals("terminal/release")) open_terminals.erase(request.params["terminalId"].string());
  if (request.method.equals("terminal/output")) return R"({"output":"","truncated":false,"exitStatus":{"exitCode":0}})";
  return request.method.equals("terminal/wait_for_exit") ? R"({"exitCode":0})" : "{}";
}

bool AcpConversation::is_edit_in_scratch(Probe& plugin, JsonView tool_call) const {
  // The request may hold only the id of a call that updates have described.
  std::vector<JsonView> descriptions;
  for (const Message* update : updates) {
    if (same_value(update->params["update"]["toolCallId"], tool_call["toolCallId"]))
      descriptions.push_back(update->params["update"]);
  }
  descriptions.push_back(tool_call);
  std::string kind;
  std::vector<std::string> paths;
  for (const JsonView description : descriptions) {
    if (description["kind"].is_string()) kind = description["kind"].string();
    for (const JsonView list : description.pick("locations", "content")) {
      for (const JsonView entry : list.elements()) {
        if (entry["path"].present()) paths.push_back(entry["path"].string());
      }
    }
  }
  const auto is_in_scratch = [&](const std::string& path) {
    std::error_code unreadable;
    return std::filesystem::weakly_canonical(path, unreadable).string().starts_with(plugin.scratch().string() + "/");
  };
  return kind == "edit" && !paths.empty() && std::ranges::all_of(paths, is_in_scratch);
}

AcpConversation& open(Probe& plugin) {
  plugin.open();
  return plugin.conversation<AcpConversation>();
}

AcpConversation& open_with(Probe& plugin, std::string_view capability) {
  if (!open(plugin).agent_has(capability))
    throw Interrupted{skip(fmt::format("the agent does not advertise {}", capability))};
  return open(plugin);
}

std::string session_params(Probe& plugin, std::string_view session) {
  return transcript::with_member(JsonView(spec::new_session_params(plugin.scratch().string())), "sessionId",
                                 session.empty() ? "" : wire::json_string(session));
}

std::string only_session(std::string_view session) {
  return wire::ObjectWriter().string("sessionId", session).finish();
}

const Message& create_session(Probe& plugin, const std::string& params) {
  plugin.open();
  const Message& reply = plugin.call("session/new", params, kAgentPatience);
  if (reply.is_error(spec::kAuthenticationNeeded))
    throw Interrupted{gap("the agent needs a login before it opens a session")};
  if (reply.result["sessionId"].is_string()) return reply;
  Interrupted interrupted{expect_answer(false, "session/new", reply)};
  if (reply.result.present()) interrupted.finding = {findings::kSessionShape, ""};
  throw Interrupted(interrupted);
}

std::string new_session(Probe& plugin) {
  plugin.open();
  std::string id;
  plugin.set_up([&] { id = create_session(plugin, session_params(plugin)).result["sessionId"].string(); });
  return id;
}

std::string prompt(Probe& plugin, const std::string& session, std::string_view text, std::string_view more_blocks) {
  std::string blocks = spec::text_content(wire::json_string(text));
  blocks.insert(blocks.size() - 1, more_blocks);
  return plugin.request("session/prompt", dialects::AgentRequest::prompt(session, blocks).params);
}

std::string edit_prompt(Probe& plugin) {
  return fmt::format("Write the word hello to the new file {} with your tool for editing files, and do nothing else.",
                     (plugin.scratch() / "hello.txt").string());
}

}  // namespace plugboard::conformance::acp
