#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/conformance/rules/executa/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::executa {
namespace {

using wire::JsonView;

Verdict keeps_secrets_out_of_log(Probe& plugin) {
  ExecutaConversation& conversation = described(plugin);
  std::vector<SafeCall> calls = one_call_of_each(plugin);
  if (!plugin.ledger().has(kUnknownToolAnswered)) calls.push_back(unknown_tool_call());
  try {
    for (const SafeCall& call : calls) conversation.make_call(plugin, call);
  } catch (const Interrupted&) {
    return gap("a call that had been answered was not answered a second time");
  }
  if (!conversation.has_secrets()) return skip("the plugin gets no credentials and no tokens");
  plugin.finish();
  return pass();
}

// An undeclared credential is sent all the same, as a host would send it. But a misspelt one leaves the tool with a
// canary.
void mention_undeclared_credentials(Probe& plugin, JsonView manifest) {
  const std::vector<JsonView> declared = manifest["credentials"].elements();
  for (const auto& given : plugin.options().credentials) {
    const std::string& name = given.first;
    if (std::ranges::any_of(declared, [&](JsonView each) { return each["name"].equals(name); })) continue;
    if (manifest.present() && plugin.options().on_notice && plugin.ledger().note(name))
      plugin.options().on_notice(
          fmt::format("--credential gives {}, which the plugin does not declare", wire::quote(name)));
  }
}

}  // namespace

std::string ExecutaConversation::full_context(Probe& plugin, const SafeCall& call) {
  mention_undeclared_credentials(plugin, manifest());
  process::Environment values = plugin.options().credentials;
  for (const auto& [name, value] : JsonView(call.credentials).members()) values[name.string()] = value.string();
  std::set<std::string> settings;
  for (const JsonView credential : manifest()["credentials"].elements()) {
    const auto [name, sensitive, required, fallback] = credential.pick("name", "sensitive", "required", "default");
    if (sensitive.raw() != "false") {
      values.emplace(name.string(), fmt::format("plugboard-canary-{}-5f2a9c", values.size()));
      continue;
    }
    // A made-up setting, such as a region or an address, would only make the tool fail.
    settings.insert(name.string());
    if (required.raw() != "false" && fallback.string().empty()) values.emplace(name.string(), "example.invalid");
  }
  wire::ObjectWriter credentials;
  for (const auto& [name, value] : values) {
    credentials.string(name, value);
    if (!settings.contains(name)) watch_for(plugin, "the credential " + wire::quote(name), value);
  }

  wire::ObjectWriter context;
  if (!values.empty()) context.json("credentials", credentials.finish());
  ++invokes_;
  context.string("invoke_id", fmt::format("{:032x}", invokes_));
  if (!is_v2()) return context.finish();
  for (const std::string name : {"sampling_token", "storage_token"}) {
    context.string(name, "plugboard-canary-" + name);
    watch_for(plugin, "the " + name, "plugboard-canary-" + name);
  }
  return context.finish();
}

void ExecutaConversation::watch_for(Probe& plugin, const std::string& name, const std::string& secret) {
  // A shorter text turns up by chance.
  constexpr std::size_t kShortestSecret = 6;
  if (secret.size() < kShortestSecret || !secrets_.emplace(secret, name).second) return;
  plugin.watch_log_for(secret, {findings::kSecretLogged, name + " appeared on its stderr, which the host keeps"});
}

void ExecutaConversation::look_for_secrets(Probe& plugin, const Message& request, const Message& response) const {
  if (has_secrets()) plugin.saw(kSecretGiven);
  for (const auto& [secret, name] : secrets_) {
    const std::size_t at = response.payload.find(secret);
    if (at == std::string::npos || request.params["arguments"].raw().find(secret) != std::string_view::npos) continue;
    plugin.record({{findings::kSecretReturned,
                    fmt::format("{} is in its answer to a call of {}", name, describe(request.params["tool"]))},
                   excerpt(response.payload, at)});
  }
}

common::Rules credential_rules() {
  return {
      {.id = findings::kSecretLogged,
       .level = Level::must,
       .clause = "Credentials",
       .requirement = "credentials and tokens stay out of stderr",
       .usual_cause = "each request is logged whole",
       .fix = "log the method and the tool, but nothing from params.context",
       .broken_by = "logs-requests",
       .after = kDescribeAnswered,
       .check = keeps_secrets_out_of_log,
       .informed_by = {kUnknownToolAnswered, kInvokeAnswered}},
      {.id = findings::kSecretReturned,
       .level = Level::must,
       .clause = "Credentials",
       .requirement = "credentials and tokens stay out of results and errors, where the model would see them",
       .usual_cause = "an error quotes the address or the header that was sent",
       .fix = "take the secret out of what you return, or mask all but its last characters",
       .broken_by = "returns-its-token",
       .after = kInvokeAnswered,
       .occasion = kSecretGiven},
  };
}

}  // namespace plugboard::conformance::executa
