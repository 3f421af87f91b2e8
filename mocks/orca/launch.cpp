#include "plugboard/mock_orca/launch.hpp"

namespace plugboard::mock_orca {
namespace {

Json new_terminal_resource(World& world, const std::string& worktree, const Json& title, const std::string& owner) {
  return {{"id", world.new_id("wtr")},
          {"ownershipState", "owned"},
          {"releaseState", "not_requested"},
          {"retainedReason", nullptr},
          {"terminalHandle", world.open_terminal(worktree, title)["handle"]},
          {"originDispatchId", owner},
          {"ownerDispatchId", owner},
          {"archive", nullptr}};
}

Json state_after_start(const std::string& fault) {
  if (fault == "start_failed")
    return {{"workerState", "failed"}, {"stage", "agent_readiness"}, {"dispatchStatus", "failed"}};
  if (fault == "start_unknown")
    return {{"workerState", "start_unknown"}, {"stage", "turn_start_unobserved"}, {"dispatchStatus", "dispatched"}};
  return {{"workerState", "ready"}, {"stage", "input_accepted"}, {"dispatchStatus", "dispatched"}};
}

// `worker` has its id, Run, task and terminal. This adds the rest, and stores it.
Json launch(World& world, Json worker, const std::string& fault, const char* terminal_action) {
  const Json handle = worker["resource"]["terminalHandle"];
  const Json worktree = world.terminal(handle)["worktreeId"];
  worker.update(state_after_start(fault));
  worker.update({{"taskId", world.new_id("task")}, {"agentTerminalHandle", handle}, {"worktreeId", worktree}});
  worker["rows"].push_back({{"role", "user"}, {"text", worker["spec"]}});
  world["workers"].push_back(worker);

  const Json terminal{{"kind", "terminal"}, {"role", "agent"}, {"action", terminal_action}, {"id", handle}};
  Json result{{"runId", worker["runId"]},          {"taskId", worker["taskId"]}, {"dispatchId", worker["dispatchId"]},
              {"state", worker["workerState"]},    {"stage", worker["stage"]},   {"effects", Json::array({terminal})},
              {"residualResources", Json::array()}};
  if (result["state"] != "ready") result["residualResources"].push_back(terminal);
  if (fault == "start_unknown") result.update({{"state", "outcome_unknown"}, {"turnStart", "unobserved"}});
  if (fault == "start_failed")
    result.update({{"failedStage", worker["stage"]}, {"lastError", "the agent never became ready"}});
  return result;
}

}  // namespace

Json start_worker(World& world, const Call& call) {
  if (!call["effort"].is_null() && call["model"].is_null()) throw Refusal("invalid_argument", "--effort needs --model");
  const Json run = call.own_run(world)["id"];
  const std::string id = world.new_id("ctx");
  const Json worker{{"dispatchId", id},
                    {"runId", run},
                    {"spec", call["spec"]},
                    {"taskTitle", call["task-title"]},
                    {"hasTranscript", call["agent"] == "claude" || call["agent"] == "codex"},
                    {"resource", new_terminal_resource(world, call.text("worktree", "active"), call["agent"], id)}};
  return launch(world, worker, call.fault, "created");
}

Json start_follow_up(World& world, const Call& call, const Json& finished_id) {
  Json& finished = world.worker(finished_id);
  const std::string id = world.new_id("ctx");
  Json worker{{"dispatchId", id},
              {"runId", finished["runId"]},
              {"spec", call.text("body", call.text("subject"))},
              {"taskTitle", call["subject"]},
              {"hasTranscript", finished["hasTranscript"]},
              {"followUpOf", finished_id}};
  const bool is_open = world.find("terminals", "handle", finished["agentTerminalHandle"]) != nullptr;
  std::string delivery = "follow_up";
  if (is_open) {
    finished["resource"]["ownerDispatchId"] = id;
    worker["resource"] = finished["resource"];
  } else {
    delivery = finished["hasTranscript"] == true ? "reopened" : "started_fresh";
    worker["resource"] = new_terminal_resource(world, finished.value("worktreeId", "active"), "Follow-up", id);
  }
  if (delivery != "started_fresh") worker["rows"] = finished["rows"];
  Json result = launch(world, worker, call.fault, is_open ? "reused" : "created");
  result.update({{"delivery", delivery}, {"followUpOf", finished_id}});
  return result;
}

}  // namespace plugboard::mock_orca
