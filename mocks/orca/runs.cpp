#include "plugboard/mock_orca/commands.hpp"
#include "plugboard/mock_orca/generation.hpp"
#include "plugboard/process/system_name.hpp"

namespace plugboard::mock_orca {
namespace {

Json listing(const char* name, const Json& rows, const Call& call) {
  const std::size_t limit = call.number("limit", 200);
  return {{name, slice(rows, 0, limit)}, {"totalCount", rows.size()}, {"truncated", rows.size() > limit}};
}

Json status(World& /*world*/, const Call& /*call*/) {
  return {{"app", {{"running", true}, {"pid", 1}}},
          {"runtime", {{"state", "ready"}, {"reachable", true}, {"runtimeId", "mock"}, {"appVersion", "mock"}}},
          {"graph", {{"state", "ready"}}}};
}

Json list_terminals(World& world, const Call& call) {
  const Json worktree = call["worktree"].is_null() ? Json() : world.worktree(call["worktree"])["id"];
  Json rows = Json::array();
  for (const Json& terminal : world["terminals"]) {
    if (worktree.is_null() || terminal["worktreeId"] == worktree) rows.push_back(terminal);
  }
  return listing("terminals", rows, call);
}

Json create_terminal(World& world, const Call& call) {
  if (!call["shell"].is_null() && process::system_name() != "win32")
    throw Refusal("invalid_argument", "--shell works only on a local Windows host");
  return {{"terminal", world.open_terminal(call.text("worktree", "active"), call.text("title", "Terminal"))}};
}

Json send_to_terminal(World& world, const Call& call) {
  const Json handle = world.terminal(call["terminal"])["handle"];
  Json send{{"handle", handle}, {"accepted", call.fault != "not_accepted"}, {"bytesWritten", 0}};
  if (send["accepted"] == false) {
    send["refusedReason"] = "no-agent";
    return {{"send", send}};
  }
  send["bytesWritten"] = call.text("text").size() + (call["enter"].is_null() ? 0 : 1);
  send["prompt"] = {{"requestId", world.new_uuid()}, {"stages", Json::array({"input_accepted"})}};
  if (Json* const worker = world.find("workers", "agentTerminalHandle", handle)) {
    (*worker)["rows"].push_back({{"role", "user"}, {"text", call["text"]}});
    if (!call["wait-submit"].is_null()) send["prompt"]["stages"].push_back("turn_started");
  }
  return {{"send", send}};
}

Json create_run(World& world, const Call& call) {
  const Json handle = call.caller(world);
  if (Json* const earlier = world.find("runs", "coordinator_handle", handle); earlier && !plays_current_orca())
    (*earlier)["coordinator_handle"] = nullptr;
  const Json run{{"id", world.new_id("run")},
                 {"objective", call["objective"]},
                 {"coordinator_handle", handle},
                 {"consumer_generation", 1},
                 {"created_at", now()}};
  return {{"run", world["runs"].emplace_back(run)}};
}

Json list_runs(World& world, const Call& call) {
  const std::size_t from = position_in(call, "runs.");
  const Json runs = slice(world["runs"], from, call.number("limit", 100));
  const std::size_t end = from + runs.size();
  return {{"runs", runs}, {"nextCursor", end < world["runs"].size() ? Json("runs." + std::to_string(end)) : Json()}};
}

Json list_tasks(World& world, const Call& call) {
  const Json run = world.run(call["run"])["id"];
  Json tasks = Json::array();
  for (const Json& worker : world["workers"]) {
    if (worker["runId"] != run) continue;
    tasks.push_back({{"id", worker["taskId"]},
                     {"run_id", run},
                     {"task_title", worker["taskTitle"]},
                     {"spec", worker["spec"]},
                     {"status", worker["dispatchStatus"]}});
  }
  return {{"runId", run}, {"legacyReadOnly", false}, {"tasks", tasks}, {"count", tasks.size()}};
}

Json show_request(World& world, const Call& call) {
  const Json* const request = world.find("requests", "requestId", call["request"]);
  if (!request) {
    return {{"requestId", call["request"]},
            {"state", "absent"},
            {"interpretation", "There is no receipt, which does not prove that nothing happened."}};
  }
  Json shown = *request;
  shown.erase("input");
  shown["interpretation"] = shown["state"] == "completed" ? "It took effect." : "It began, and was not seen to end.";
  return shown;
}

}  // namespace

std::vector<Command> run_commands() {
  return {
      {"status", "", status},
      {"worktree list", "[--limit N]",
       [](World& world, const Call& call) { return listing("worktrees", world["worktrees"], call); }},
      {"terminal list", "[--worktree SELECTOR] [--limit N]", list_terminals},
      {"terminal create", "[--worktree SELECTOR] [--title TEXT] [--shell NAME]", create_terminal},
      {"terminal send", "--terminal HANDLE --text TEXT [--enter] [--wait-submit N] [--retry-request UUID]",
       send_to_terminal},
      {"orchestration run-create", "--objective TEXT [--from HANDLE] [--retry-request UUID]", create_run},
      {"orchestration run-show", "--id ID",
       [](World& world, const Call& call) { return Json{{"run", world.run(call["id"])}}; }},
      {"orchestration run-list", "[--limit N] [--cursor CURSOR]", list_runs},
      {"orchestration task-list", "--run ID", list_tasks},
      {"orchestration request-show", "--request UUID", show_request},
  };
}

}  // namespace plugboard::mock_orca
