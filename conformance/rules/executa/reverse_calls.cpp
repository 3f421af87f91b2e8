#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/conformance/rules/executa/reverse_params.hpp"
#include "plugboard/conformance/rules/executa/stand_ins.hpp"
#include "plugboard/dialects/executa/storage.hpp"

// The part of the conversation that checks and answers a plugin's calls to its host.
namespace plugboard::conformance::executa {
namespace {

using wire::JsonView;

bool is_known_reverse_method(std::string_view method) {
  const dialects::ReverseAnswer refusal = spec::refusal_of(method, /*negotiated=*/true);
  return JsonView(refusal.json)["code"].integer() != wire::error_codes::kMethodNotFound;
}

bool is_from_arguments(JsonView value, JsonView arguments) {
  return std::ranges::any_of(arguments.members(),
                             [&](const wire::JsonMember& each) { return each.value.string() == value.string(); });
}

}  // namespace

void ExecutaConversation::on_request_or_notification(Probe& plugin, const Message& message) {
  if (message.kind() != wire::MessageKind::request) return;
  plugin.saw(kReverseCall);
  check_reverse_call(plugin, message);
  if (leaves_next_open) {
    leaves_next_open = false;
    return;
  }
  const std::string answer = answer_to(plugin, message);
  watch_for(plugin, "the access_token from its host", JsonView(answer)["result"]["access_token"].string());
  plugin.answer(answer);
}

std::string ExecutaConversation::answer_to(Probe& plugin, const Message& request) {
  const std::string method = request.method.string();
  if (!refuses_reverse_calls && is_v2()) {
    if (auto listed = common::listed_answer(plugin, request)) return std::move(*listed);
    if (spec::is_storage_method(method))
      return spec::serve_storage(plugin.scratch(), method, request.params).to(request.id.raw());
    if (const auto result = stand_in_for(method, request.params)) return wire::encode_result(request.id.raw(), *result);
  }
  return spec::refusal_of(method, is_v2()).to(request.id.raw());
}

void ExecutaConversation::check_storage_scope(Probe& plugin, const Message& request) const {
  plugin.saw(kStorageCall);
  const std::string method = request.method.string();
  const JsonView scope = request.params["scope"];
  const auto observe = [&](std::string_view code, std::string_view problem) {
    plugin.observe(
        {code, fmt::format("it called {} with the scope {}, {}", wire::quote(method), describe(scope), problem)},
        request, scope);
  };
  if (scope.equals("app")) return observe(findings::kAppScope, "which a host refuses in a call from chat");
  if (scope.equals("user")) {
    // Before describe, its manifest is not known.
    if (manifest()["tools"].present() && !allows_user_scope(manifest(), method))
      observe(findings::kUndeclaredScope, "which its manifest does not declare for that");
  } else if (scope.is_string() && !scope.equals("tool") && !is_from_arguments(scope, last_invoke_["arguments"])) {
    observe(findings::kUndeclaredScope, "which no host has");
  }
}

bool ExecutaConversation::declares(std::string_view capability) const {
  const auto [plain, prefixed] = JsonView(handshake_).pick("capabilities", "client_capabilities");
  return plain[capability].has_value() || prefixed[capability].has_value();
}

Verdict ExecutaConversation::no_reverse_call(Probe& plugin) {
  plugin.open();
  for (const std::string_view capability : {"sampling", "storage", "agent", "embeddings", "image", "upload"}) {
    if (!is_v2() || !declares(capability)) continue;
    return gap(
        fmt::format(R"(it declares "{}", but no call made a reverse call; list one that does in --calls)", capability));
  }
  return CallingBack::no_reverse_call(plugin);
}

void ExecutaConversation::check_reverse_call(Probe& plugin, const Message& request) const {
  const std::string method = request.method.string();
  const auto observe = [&](std::string_view code, const std::string& problem) {
    plugin.observe({code, fmt::format("it called {}{}", wire::quote(method), problem)}, request, request.method);
  };
  if (!is_v2())
    observe(findings::kNotNegotiated, R"( without having answered initialize with "protocolVersion": "2.0")");
  if (!is_known_reverse_method(method)) return observe(findings::kUnknownReverse, ", which no host has");
  // What it makes of arguments that are wrong on purpose is not held against it.
  if (!plugin.is_provoked()) {
    if (const auto problem = check_reverse_params(method, request.params))
      plugin.observe({findings::kReverseParams, fmt::format("in its call of {}, {}", wire::quote(method), *problem)},
                     request, request.params);
  }
  if (method.starts_with("storage/") || method.starts_with("files/")) check_storage_scope(plugin, request);
  if (!is_v2()) return;
  const std::string_view key = spec::capability_for(method);
  if (!key.empty() && !declares(key)) {
    observe(findings::kUndeclared, fmt::format(R"(, but its answer to initialize does not name "{}")", key));
  }
  if (last_invoke_["context"]["invoke_id"].present() && !request.params["context"]["invoke_id"].is_string())
    observe(findings::kUntagged, " with no context.invoke_id");
}

}  // namespace plugboard::conformance::executa
