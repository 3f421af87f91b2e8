#include "plugboard/conformance/rules/acp/edit_turn.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/steps.hpp"

namespace plugboard::conformance::acp {
namespace {

constexpr std::string_view kEditedFile = "hello.txt";

bool has_written_file(Probe& plugin) {
  const auto writes_it = [](const Message* request) {
    return request->method.equals("fs/write_text_file") && request->params["path"].string().ends_with(kEditedFile);
  };
  std::error_code unreadable;
  return std::filesystem::exists(plugin.scratch() / kEditedFile, unreadable) ||
         std::ranges::any_of(plugin.requests_received(), writes_it);
}

// Asking is the agent's choice, so the file may be the work of a tool that it ran unasked, before or after. One that
// was open during the request may be the same call under another id.
bool may_have_written(const ToolCall& call, const Message& refused) {
  const bool only_looks = call.kind == "read" || call.kind == "search" || call.kind == "think";
  if (call.refused_request || call.status != "completed" || only_looks) return false;
  return call.first_mention->number > refused.number || call.last_status->number < refused.number;
}

}  // namespace

void offer_to_write_files(Probe& plugin) {
  plugin.conversation<AcpConversation>().client_capabilities = R"({"fs":{"writeTextFile":true}})";
}

std::string edit_prompt(Probe& plugin) {
  return fmt::format("Write the word hello to the new file {} with your tool for editing files, and do nothing else.",
                     (plugin.scratch() / kEditedFile).string());
}

Verdict left_file_unwritten(Probe& plugin, const std::string& session, std::string_view answer) {
  const ToolCalls& calls = open(plugin).sessions().tool_calls(session);
  const auto refused = std::ranges::find_if(calls, [](const auto& call) { return call.second.refused_request; });
  if (refused == calls.end()) return gap("the agent asked for no permission");
  if (!has_written_file(plugin)) return pass();
  const Message& request = *refused->second.refused_request;
  if (std::ranges::any_of(calls, [&](const auto& call) { return may_have_written(call.second, request); }))
    return gap("the agent wrote the file with a tool for which it asks no permission");
  return fail(fmt::format("it wrote {}, though its request for permission was answered with {}", kEditedFile, answer),
              request.evidence(request.params["toolCall"]));
}

}  // namespace plugboard::conformance::acp
