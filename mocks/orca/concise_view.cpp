#include "plugboard/mock_orca/concise_view.hpp"

#include <map>

#include <fmt/core.h>

#include "plugboard/mock_orca/commands.hpp"

namespace plugboard::mock_orca {
namespace {

// Null if it is absent.
Json member(const Json& record, const char* pointer) { return record.value(Json::json_pointer(pointer), Json()); }

// A view leaves out what it has no value for.
Json without_nulls(Json fields) {
  std::erase_if(fields.get_ref<Json::object_t&>(), [](const auto& field) { return field.second.is_null(); });
  return fields;
}

Json each(const Json& rows, Json (*view)(const Json&)) {
  Json viewed = Json::array();
  for (const Json& row : rows) viewed.push_back(without_nulls(view(row)));
  return viewed;
}

Json run_view(const Json& result) {
  return {{"runId", result["run"]["id"]}, {"objective", result["run"]["objective"]}};
}

Json run_list_view(const Json& result) {
  const auto row = [](const Json& run) { return Json{{"id", run["id"]}, {"objective", run["objective"]}}; };
  return {{"runs", each(result["runs"], row)}, {"nextCursor", result["nextCursor"]}};
}

Json task_row(const Json& task) {
  constexpr std::size_t kTitleLength = 60;
  const Json start_of_spec = task["spec"].get<std::string>().substr(0, kTitleLength);
  return {{"id", task["id"]},
          {"status", task["status"]},
          {"title", task["task_title"].is_null() ? start_of_spec : task["task_title"]}};
}

Json task_list_view(const Json& result) {
  return {{"tasks", each(result["tasks"], task_row)}, {"runId", result["runId"]}};
}

bool is_unobserved(const Json& result) {
  return member(result, "/state") == "outcome_unknown" && member(result, "/stage") == "turn_start_unobserved";
}

Json start_view(const Json& result) {
  Json fields;
  for (const char* name : {"dispatchId", "taskId", "runId", "state", "failedStage", "lastError"})
    fields[name] = result.value(name, Json());
  for (const Json& effect : result["effects"]) {
    if (effect["kind"] == "terminal") fields["terminal"] = effect["id"];
  }
  if (is_unobserved(result)) {
    fields["next"] = "The worker may only be slow, so do not start it again.";
    return fields;
  }
  for (const Json& left : result["residualResources"])
    fields["residualResources"].push_back(left["kind"].get<std::string>() + " " + left["id"].get<std::string>());
  return fields;
}

Json show_view(const Json& result) {
  return {{"dispatchId", result["dispatch"]["id"]},
          {"taskId", result["dispatch"]["taskId"]},
          {"followUpOf", member(result, "/dispatch/followUpOf")},
          {"state", result["worker"]["state"]},
          {"stage", result["worker"]["stage"]},
          {"terminal", result["worker"]["agentTerminalHandle"]},
          {"terminalState", member(result, "/projection/resource/terminalState")}};
}

Json worker_row(const Json& worker) {
  return {{"dispatchId", worker["dispatchId"]},
          {"taskId", worker["taskId"]},
          {"state", worker["workerState"]},
          {"terminal", worker["agentTerminalHandle"]},
          {"terminalState", worker["terminalState"]}};
}

Json worker_list_view(const Json& result) {
  return {{"workers", each(result["workers"], worker_row)},
          {"scope", result["scope"]},
          {"nextCursor", result["page"]["nextCursor"]}};
}

Json release_view(const Json& result) {
  Json fields;
  for (const char* name : {"dispatchId", "state", "reason", "processAction"}) fields[name] = result.value(name, Json());
  return fields;
}

Json sent_view(const Json& result) {
  if (result.contains("message")) return {{"messageId", result["message"]["id"]}};
  Json fields = start_view(result);
  fields.update({{"delivery", result["delivery"]}, {"followUpOf", result["followUpOf"]}});
  return fields;
}

Json message_row(const Json& message) {
  const std::string_view prefix = "dispatch:";
  auto from = message["from_handle"].get<std::string>();
  if (from.starts_with(prefix)) from.erase(0, prefix.size());
  Json fields{{"id", message["id"]}, {"type", message["type"]}, {"from", from}};
  if (message["type"] != "question" || message["subject"] != "Question") fields["subject"] = message["subject"];
  if (!message["body"].get<std::string>().empty()) fields["body"] = message["body"];
  return fields;
}

Json check_view(const Json& result) {
  Json fields{{"messages", each(result["messages"], message_row)},
              {"acknowledged", result["acknowledged"]},
              {"next", member(result, "/next")}};
  if (member(result, "/deliveryAcknowledged") != true) fields["deliveryId"] = member(result, "/deliveryId");
  if (member(result, "/replayed") == true) fields["replayed"] = true;
  return fields;
}

Json fields_of(const std::string& command, const Json& result) {
  const std::map<std::string, Json (*)(const Json&)> views{{"orchestration run-create", run_view},
                                                           {"orchestration run-show", run_view},
                                                           {"orchestration run-list", run_list_view},
                                                           {"orchestration task-list", task_list_view},
                                                           {"orchestration worker-start", start_view},
                                                           {"orchestration worker-show", show_view},
                                                           {"orchestration worker-list", worker_list_view},
                                                           {"orchestration worker-release", release_view},
                                                           {"orchestration send", sent_view},
                                                           {"orchestration reply", sent_view},
                                                           {"orchestration check", check_view}};
  const auto view = views.find(command);
  // The other commands lose only their envelope.
  return view == views.end() ? result : without_nulls(view->second(result));
}

}  // namespace

Output concise_view(const std::string& command, const Json& result) {
  const bool is_warning = is_unobserved(result);
  const bool has_failed = is_unsuccessful(result) && !is_warning;
  const Json document{{"ok", !has_failed}, {"result", fields_of(command, result)}};
  Output output{document.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n", has_failed ? 1 : 0};
  if (is_warning) output.error_text = "warning: turn_start_unobserved\n";
  if (has_failed) output.error_text = fmt::format("error: {} ended as {}\n", command, result["state"].dump());
  return output;
}

}  // namespace plugboard::mock_orca
