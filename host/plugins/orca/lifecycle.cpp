#include "plugboard/orca/lifecycle.hpp"

#include "plugboard/orca/documents.hpp"

namespace plugboard::orca {
namespace {

// Each says what stands in the way, or is empty.
using Obstacle = std::string;

const Json& resource_of(const Json& worker) {
  return first_of(worker, {"terminalResource", "resource", "projection.resource"});
}

Json phase_of(const Json& worker, const Json& state, const Json& dispatch) {
  if (state == "succeeded" && dispatch == "completed") return "worker_done";
  // The worker's own state comes first, since stopping one marks its Dispatch failed.
  if (is_one_of(state, {"stopped", "abandoned", "start_unknown"})) return state;
  if (is_one_of(state, {"stopping", "stop_unknown"})) return "unknown";
  if (state == "failed" || dispatch == "failed") return "failed";
  const Json& submission =
      first_of(worker, {"submission.state", "result.submission.state", "worker.stage", "projection.stage.detail"});
  if (is_one_of(submission, {"turn_started", "input_accepted"})) return submission;
  if (is_one_of(state, {"running", "active"})) return "working";
  return state == "ready" || at(worker, "stage") == "ready" ? "ready" : "unknown";
}

Obstacle obstacle_to_stop(const Json& worker, const Json& lifecycle) {
  if (lifecycle["userTakeover"] == true) return "a person has taken over its terminal";
  if (lifecycle["releaseState"] == "released") return "its terminal is already released";
  if (lifecycle["owned"] != true)
    return "Orca does not show this Dispatch as the owner of its terminal, which may have gone to a follow-up";
  const Json& ownership = at(resource_of(worker), "ownershipState");
  return ownership.is_null() || ownership == "owned" ? "" : "its terminal is " + in_words(ownership);
}

Obstacle obstacle_to_release(const Json& worker, const Json& lifecycle) {
  if (Obstacle obstacle = obstacle_to_stop(worker, lifecycle); !obstacle.empty()) return obstacle;
  if (lifecycle["settled"] != true) return "it has not ended: its phase is " + in_words(lifecycle["phase"]);
  // "not_requested" is the releaseState of a resource. The other two are the terminalState of a row of worker-list.
  if (is_one_of(lifecycle["releaseState"], {"not_requested", "reclaimable", "active"})) return "";
  return "its release state is " + in_words(lifecycle["releaseState"]);
}

void guard(const Json& worker, const std::string& action, Obstacle (*find_obstacle)(const Json&, const Json&)) {
  const Json lifecycle = lifecycle_of(worker);
  if (const Obstacle obstacle = find_obstacle(worker, lifecycle); !obstacle.empty())
    throw Failure("unsafe_" + action, "will not " + action + " this worker, as " + obstacle, {{"state", lifecycle}});
}

}  // namespace

Json lifecycle_of(const Json& worker) {
  const Json& state = first_of(worker, {"worker.state", "workerState", "projection.stage.worker"});
  const Json& dispatch = first_of(worker, {"dispatch.status", "dispatchStatus", "projection.stage.dispatch"});
  const Json& resource = resource_of(worker);
  const Json& owner = at(resource, "ownerDispatchId");
  const Json& id = first_of(worker, {"dispatch.id", "dispatchId"});
  const Json phase = phase_of(worker, state, dispatch);
  Json release = first_of(resource, {"releaseState", "state"});
  if (release.is_null()) release = at(worker, "terminalState");

  Json lifecycle{{"phase", phase},
                 {"workerState", state},
                 {"dispatchStatus", dispatch},
                 {"releaseState", release.is_null() ? Json("unknown") : release},
                 {"retainedReason", at(resource, "retainedReason")},
                 {"owned", owner.is_null() || id.is_null() ? Json() : Json(owner == id)},
                 {"userTakeover", at(resource, "retainedReason") == "user_takeover" ||
                                      is_one_of(at(resource, "ownershipState"), {"user_owned", "user_takeover"})},
                 {"settled", is_one_of(phase, {"worker_done", "failed", "stopped", "abandoned"})}};
  lifecycle["mayRelease"] = obstacle_to_release(worker, lifecycle).empty();
  return lifecycle;
}

void guard_stop(const Json& worker) { guard(worker, "stop", obstacle_to_stop); }

void guard_release(const Json& worker) { guard(worker, "release", obstacle_to_release); }

}  // namespace plugboard::orca
