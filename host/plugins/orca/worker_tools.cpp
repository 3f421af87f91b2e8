#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/journal.hpp"
#include "plugboard/orca/lifecycle.hpp"
#include "plugboard/orca/tool.hpp"

namespace plugboard::orca {
namespace {

// In the order that the journal's key has them.
std::vector<Argument> launch_arguments() {
  return {run_id(),
          from_terminal(),
          text("agent", 64, "One of Orca's agents, such as claude"),
          worktree(),
          text("spec", 12000, "The whole task, as the worker is to get it"),
          optional(text("taskTitle", 256, "A name for the task")),
          optional(text("model", 256, "A model other than the agent's default")),
          optional(text("effort", 32, "The reasoning effort, only together with a model"))};
}

Intent launch_intent(const Request& request) {
  std::vector<std::pair<std::string, Json>> identity;
  for (const Argument& argument : launch_arguments()) identity.emplace_back(argument.name, request[argument.name]);
  return {"worker_start", identity};
}

Json start_worker(const Request& request) {
  if (!request["effort"].is_null() && request["model"].is_null())
    throw Failure("invalid_arguments", "effort can be given only together with model");
  if (!request["retryRequest"].is_null()) {
    throw Failure("recovery_read_only_first",
                  "a start is never retried from here; see orca_worker_launch_intent and orca_request_status");
  }
  const Command start{"orchestration",
                      "worker-start",
                      {{"spec", request["spec"]},
                       {"run", request["runId"]},
                       {"from", request["fromTerminal"]},
                       {"worktree", request["worktree"]},
                       {"agent", request["agent"]},
                       {"task-title", request["taskTitle"]},
                       {"model", request["model"]},
                       {"effort", request["effort"]}},
                      kLongWait};
  return launch_intent(request).once([&] { return request.mutate(start); });
}

Json list_workers(const Request& request) {
  Json receipt = request.read({"orchestration",
                               "worker-list",
                               {{"run", request["runId"]},
                                {"cursor", request["cursor"]},
                                {"limit", request["limit"]},
                                {"include-remote", request["includeRemote"]},
                                {"terminal-state", request["terminalState"]}}});
  Json lifecycles = Json::array();
  for (const Json& row : at(receipt, "result.workers")) {
    Json lifecycle = lifecycle_of(row);
    lifecycle["dispatchId"] = at(row, "dispatchId");
    lifecycles.push_back(std::move(lifecycle));
  }
  receipt["lifecycle"] = lifecycles;
  return receipt;
}

Json show_worker(const Request& request) {
  Json receipt = request.read({"orchestration", "worker-show", {{"dispatch", request["dispatchId"]}}});
  receipt["lifecycle"] = lifecycle_of(receipt["result"]);
  return receipt;
}

Json stop_worker(const Request& request) {
  guard_stop(show_worker(request)["result"]);
  return request.mutate({"orchestration", "worker-stop", {{"dispatch", request["dispatchId"]}}, kLongWait});
}

Json release_worker(const Request& request) {
  guard_release(show_worker(request)["result"]);
  return request.mutate({"orchestration", "worker-release", {{"dispatch", request["dispatchId"]}}});
}

}  // namespace

std::vector<Tool> worker_tools() {
  std::vector<Argument> start_arguments = launch_arguments();
  start_arguments.push_back(optional(text("retryRequest", 128, "Always refused: a start is never retried")));
  return {
      {"start_worker", Kind::effectful,
       "Starts an agent on a task. The same arguments never start a second one: they get the first receipt, or a "
       "refusal. After an unknown outcome, do not change them to get past that.",
       start_arguments, start_worker},
      {"worker_launch_intent", Kind::read_only,
       "Gives the journal's record of an orca_start_worker call with exactly these arguments.", launch_arguments(),
       [](const Request& request) { return request.local(launch_intent(request).record()); }},
      {"list_workers",
       Kind::read_only,
       "Lists workers, newest first, each with its lifecycle.",
       {optional(run_id()),
        optional(text("cursor", 2048, "The nextCursor of the page before")),
        number("limit", {1, 100}, 20, "Workers on a page"),
        {"includeRemote", {{"type", "boolean"}, {"description", "Also those on other Orca servers"}}},
        choice("terminalState", {"active", "reclaimable", "retained", "release_pending", "release_unknown", "released"},
               {}, "Only workers whose terminal is in this state")},
       list_workers},
      {"show_worker",
       Kind::read_only,
       "Gives one worker, with its phase and whether it may be released.",
       {dispatch_id()},
       show_worker},
      {"stop_worker",
       Kind::destructive,
       "Stops a worker, unless its terminal is released, belongs to another or has been taken over by a person. A "
       "current Orca also stops the helpers that it has started.",
       {dispatch_id(), retry_request()},
       stop_worker},
      {"release_worker",
       Kind::destructive,
       "Closes the terminal of a worker that has ended, if its lifecycle says mayRelease.",
       {dispatch_id(), retry_request()},
       release_worker},
  };
}

}  // namespace plugboard::orca
