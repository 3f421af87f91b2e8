#include "plugboard/orca/coordinator.hpp"
#include "plugboard/orca/tool.hpp"

namespace plugboard::orca {
namespace {

Json create_run(const Request& request) {
  return request.mutate(
      {"orchestration", "run-create", {{"objective", request["objective"]}, {"from", request["fromTerminal"]}}});
}

Json recovery_snapshot(const Request& request) {
  const Json& run = request["runId"];
  Json snapshot{{"readOnly", true}};
  snapshot["run"] = request.read({"orchestration", "run-show", {{"id", run}}})["result"];
  snapshot["tasks"] = request.read({"orchestration", "task-list", {{"run", run}}})["result"];
  snapshot["workers"] = request.read({"orchestration", "worker-list", {{"run", run}, {"limit", 100}}})["result"];
  return request.local(snapshot);
}

}  // namespace

std::vector<Tool> run_tools() {
  return {
      {"health",
       Kind::read_only,
       "Says whether Orca is running. It succeeds either way: see result.runtime.state.",
       {},
       [](const Request& request) { return request.read({"status"}); }},
      {"list_workspaces",
       Kind::read_only,
       "Lists the worktrees and folders in which Orca can start terminals.",
       {},
       [](const Request& request) { return request.read({"worktree", "list"}); }},
      {"create_run",
       Kind::effectful,
       "Creates a Run, which holds tasks, workers and an inbox. The terminal becomes its coordinator. On an older Orca "
       "it then stops being that of any earlier Run.",
       {text("objective", 4096, "What the Run is for"), from_terminal(), retry_request()},
       create_run},
      {"request_status",
       Kind::read_only,
       "Says what became of a request whose outcome was unknown. The state \"absent\" does not prove that nothing "
       "happened.",
       {text("requestId", 128,
             "An orchestrationRequestId or result.mutation.requestId; not a receipt's own requestId")},
       [](const Request& request) {
         return request.read({"orchestration", "request-show", {{"request", request["requestId"]}}});
       }},
      {"coordinator_lookup",
       Kind::read_only,
       "Looks for a worktree's coordinator terminal, and creates nothing. Its status is reused, missing, ambiguous or "
       "stale.",
       {worktree()},
       [](const Request& request) { return request.local(look_up_coordinator(request)); }},
      {"create_coordinator",
       Kind::effectful,
       "Gives a worktree's coordinator terminal, opening a visible one only if there is none.",
       {worktree()},
       ensure_coordinator},
      {"recovery_snapshot",
       Kind::read_only,
       "Gives a Run with its tasks and its newest 100 workers. Use it after a restart or an unknown outcome.",
       {run_id()},
       recovery_snapshot},
  };
}

}  // namespace plugboard::orca
