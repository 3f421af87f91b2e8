#include "plugboard/conformance/rules/ora/conversation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/shapes.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/samples/scalars.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/ora/dialect.hpp"
#include "plugboard/dialects/ora/inner_acp.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::ora {

void OraConversation::await_greeting(Probe& plugin) {
  plugin.wait_until([this] { return registration_.has_value(); }, "sending ora/register");
}

// An agent that is not installed leaves the plugin's other methods to try.
void OraConversation::warm_up(Probe& plugin) {
  if (is_agent(plugin) && start_agent(plugin).result.present())
    ask_agent(plugin, {"", "initialize", dialects::acp::initialize_params()}, kAgentPatience);
}

void OraConversation::stop_politely(Probe& plugin) {
  if (has_started_agent_) {
    const std::string id = plugin.request(spec::kAgentStop, "{}");
    plugin.happens_within([&] { return plugin.reply_so_far(id) != nullptr; }, plugin.exit_patience());
  }
  plugin.notify(spec::kShutdown);
}

void OraConversation::send_random_message(Probe& plugin, MoveChoices& choices) {
  if (choices.move(3) != 0 && has_started_agent_) {
    carry(plugin, moves_.choose(plugin, choices));
    return;
  }
  const std::vector<std::string> own = page_methods(plugin);
  const SafeCall* const listed = choices.safe_call(plugin.options());
  if (plugin.options().exercise && !own.empty() && (!listed || choices.move(2) == 0)) {
    plugin.request(own[choices.move(own.size())], params_for(plugin, choices.any_object()));
  } else if (listed) {
    plugin.request(listed->method, params_for(plugin, listed->params));
  }
}

std::vector<std::string> OraConversation::page_methods(const Probe& plugin) const {
  const auto listed = plugin.target().manifest.settings_as<spec::Settings>().workbench_methods;
  std::vector<std::string> methods;
  std::ranges::copy_if(registration_->methods, std::back_inserter(methods), [&](const std::string& name) {
    return !is_agent(plugin) && (!listed || listed->contains(name));
  });
  return methods;
}

std::string OraConversation::params_for(const Probe& plugin, std::string_view input) const {
  const auto [surface, inner] = wire::JsonView(input).pick("surface", "input");
  if (is_agent(plugin) || (surface.is_object() && inner.present())) return std::string(input);
  return wire::ObjectWriter()
      .json("surface", R"({"instance_id":1,"generation":1})")
      .json("input", input.empty() ? "null" : input)
      .finish();
}

// A method has no schema, and a page may send it anything.
std::vector<SafeCall> OraConversation::allowed_calls(Probe& plugin) {
  std::vector<SafeCall> calls = Conversation::allowed_calls(plugin);
  if (!plugin.options().exercise) return calls;
  for (const std::string& method : page_methods(plugin)) {
    calls.push_back({method, "{}"});
    if (!common::is_known_to_be_unreadable(plugin, kNonAscii))
      calls.push_back({method, wire::ObjectWriter().string("text", kNonAscii).finish()});
  }
  return calls;
}

const Message& OraConversation::make_call(Probe& plugin, const SafeCall& call) {
  return Conversation::make_call(plugin, {call.method, params_for(plugin, call.params)});
}

std::string OraConversation::send_call(Probe& plugin, const SafeCall& call) {
  return plugin.request(call.method, params_for(plugin, call.params));
}

SafeCall OraConversation::request_beside(Probe& plugin, const SafeCall& open) {
  return {open.method, params_for(plugin, open.params)};
}

const Message& OraConversation::start_agent(Probe& plugin) {
  return plugin.call(spec::kAgentStart, spec::agent_start_params(plugin.scratch().string()), kAgentPatience);
}

wire::Envelope OraConversation::ask_agent(Probe& plugin, const dialects::AgentRequest& request, int patience) {
  return transcript::innermost(plugin.reply_by_key(carry(plugin, request), patience));
}

std::string OraConversation::carry(Probe& plugin, const dialects::AgentRequest& request) {
  std::string id;  // None for the one notification.
  if (request.method != "session/cancel") {
    ++carried_;
    id = std::to_string(carried_);
  }
  const std::string inner = wire::encode_request(id, request.method, request.params);
  plugin.notify(spec::kAgentAcp, inner);
  return transcript::carried_pairing_key({.id = wire::JsonView(id)});
}

bool OraConversation::admit(Probe& plugin, const Message& message) const {
  const std::string method = message.method.string();
  if (!registration_) {
    plugin.observe(
        {spec::findings::kRegisterFirst, fmt::format("it sent {} before {}", wire::quote(method), spec::kRegister)},
        message, message.method);
    // It may wait for the answer before it registers.
    return message.kind() == wire::MessageKind::request;
  }
  if (message.kind() != wire::MessageKind::notification) return true;
  if (!registration_->emits.contains(method)) {
    const bool is_contract = method == spec::kAgentAcp && is_agent(plugin);
    plugin.observe({is_contract ? spec::findings::kAgentContract : spec::findings::kUndeclaredEmit,
                    fmt::format(R"(it sent {}, which is not in its "emits")", wire::quote(method))},
                   message, message.method);
  }
  if (method != spec::kAgentAcp) return true;
  return admit_carried(plugin, message);
}

bool OraConversation::admit_carried(Probe& plugin, const Message& message) const {
  plugin.saw(kCarriedMessage);
  const auto inner = transcript::carried_by(message);
  if (!inner) {
    plugin.observe({findings::kInnerNotObject, "the params of an agent/acp are " + describe(message.params)}, message,
                   message.params);
    return false;
  }
  if (!has_started_agent_) {
    plugin.observe({findings::kInnerTooEarly, "it sent agent/acp before it had answered agent/start"}, message,
                   message.method);
    return false;
  }
  const auto finding = spec::inner_protocol().validate(*inner, std::nullopt);
  if (!finding) return true;
  plugin.observe({findings::kInnerMalformed, "inside agent/acp, " + finding->message}, message, message.params);
  return finding->code == wire::findings::kBadVersion;
}

void OraConversation::on_answer(Probe& plugin, const Message& request, const Message& response) {
  if (!admit(plugin, response)) return;
  const wire::Envelope asked = transcript::innermost(request);
  const wire::JsonView result = transcript::innermost(response).result;
  moves_.on_answer(asked.whole, result);
  if (transcript::carried_by(request) && result.present()) {
    for (const acp::ShapeFault& fault : acp::check_shape(asked.method.string() + " result", result)) {
      if (fault.kind == acp::ShapeFault::Kind::mismatch)
        plugin.observe({findings::kInnerMalformed, fault.message}, response, fault.place);
    }
  }
  if (request.method.equals(spec::kAgentStart)) on_start_answer(plugin, response, result);
}

void OraConversation::on_start_answer(Probe& plugin, const Message& response, wire::JsonView result) {
  has_started_agent_ = result.present();
  if (has_started_agent_) {
    if (auto finding = spec::check_agent_start_result(result)) plugin.observe(std::move(*finding), response, result);
  } else if (lacks_program_ && !response.is_error(spec::kAgentNotInstalled) &&
             !response.is_error(spec::kAgentCannotRun)) {
    plugin.observe(
        {findings::kMissingProgramCode, "told that its program was not found, it gave " + response.describe_answer()},
        response, response.error["code"]);
  }
}

void OraConversation::on_request_or_notification(Probe& plugin, const Message& message) {
  if (message.method.equals(spec::kRegister)) return on_register(plugin, message);
  if (!admit(plugin, message) || transcript::innermost(message).kind() != wire::MessageKind::request) return;
  if (const auto inner = transcript::carried_by(message))
    return plugin.answer(wire::encode_notification(spec::kAgentAcp, refusal_for_agent(*inner)));
  if (!plugin.speaks_for_host()) return;
  if (leaves_next_open) {
    leaves_next_open = false;
    return;
  }
  plugin.answer(answer_to(plugin, message));
}

void OraConversation::on_register(Probe& plugin, const Message& message) {
  if (message.id.present()) {
    plugin.observe({spec::findings::kRegisterWithId, "its ora/register has an id"}, message, message.id);
    plugin.answer(wire::encode_result(message.id.raw(), "null"));
  }
  if (registration_)
    return plugin.observe({spec::findings::kRegisterOnce, "it registered a second time"}, message, message.method);
  // Whatever names it gives are enough to go on with.
  registration_.emplace();
  for (const wire::JsonView name : message.params["methods"].elements()) registration_->methods.insert(name.string());
  for (const wire::JsonView name : message.params["emits"].elements()) registration_->emits.insert(name.string());
  // This enters them in the ledger, so that the report names those that were left out.
  for (const std::string& method : page_methods(plugin)) plugin.ledger().change_tool(method, [](ToolRecord&) {});
  if (const auto read = spec::Registration::read(message.params); std::holds_alternative<wire::Finding>(read))
    return plugin.observe(std::get<wire::Finding>(read), message, message.params);
  const dialects::Manifest& manifest = plugin.target().manifest;
  if (auto finding = registration_->check_contract(manifest.kind, /*accepts_old_names=*/false))
    plugin.observe(std::move(*finding), message, message.params);
  const auto listed = manifest.settings_as<spec::Settings>().workbench_methods;
  if (!listed) return;
  for (const std::string& method : *listed) {
    if (registration_->methods.contains(method)) continue;
    plugin.observe({findings::kUnregistered,
                    fmt::format("the manifest lists {}, which it does not register", wire::quote(method))},
                   message, message.params);
  }
}

}  // namespace plugboard::conformance::ora
