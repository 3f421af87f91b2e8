#include <algorithm>

#include <fmt/core.h>

#include "plugboard/mock_orca/commands.hpp"
#include "plugboard/mock_orca/launch.hpp"

namespace plugboard::mock_orca {
namespace {

bool is_settled(const Json& worker) {
  const Json& state = worker["workerState"];
  return state == "succeeded" || state == "failed" || state == "stopped" || state == "abandoned";
}

bool owns_terminal(const Json& worker) {
  return worker["resource"]["ownershipState"] == "owned" &&
         worker["resource"]["ownerDispatchId"] == worker["dispatchId"];
}

std::string terminal_state(const Json& worker) {
  const Json& release = worker["resource"]["releaseState"];
  if (release == "released") return "released";
  if (release == "unknown") return "release_unknown";
  if (release == "requested" || release == "releasing") return "release_pending";
  if (release == "retained" || !owns_terminal(worker)) return "retained";
  return is_settled(worker) ? "reclaimable" : "active";
}

Json projection_of(const Json& worker) {
  return {{"stage",
           {{"worker", worker["workerState"]}, {"dispatch", worker["dispatchStatus"]}, {"detail", worker["stage"]}}},
          {"resource", {{"terminalState", terminal_state(worker)}}}};
}

Json show(World& world, const Call& call) {
  const Json& worker = world.worker(call["dispatch"]);
  const Json& handle = worker["agentTerminalHandle"];
  const Json* const terminal = world.find("terminals", "handle", handle);
  Json dispatch{{"id", worker["dispatchId"]}, {"taskId", worker["taskId"]}, {"status", worker["dispatchStatus"]}};
  if (worker.contains("followUpOf")) dispatch["followUpOf"] = worker["followUpOf"];
  return {{"dispatch", dispatch},
          {"worker", {{"state", worker["workerState"]}, {"stage", worker["stage"]}, {"agentTerminalHandle", handle}}},
          {"projection", projection_of(worker)},
          {"terminal", terminal ? *terminal : Json()},
          {"observation", {{"status", terminal ? "live" : "missing"}}},
          {"terminalResource", worker["resource"]}};
}

Json list(World& world, const Call& call) {
  Json rows = Json::array();
  Json counts = Json::object();
  for (const Json& worker : world["workers"]) {
    if (!call["run"].is_null() && worker["runId"] != call["run"]) continue;
    const std::string state = terminal_state(worker);
    counts[state] = counts.value(state, 0) + 1;
    if (call.text("terminal-state", state) != state) continue;
    Json row{{"terminalState", state}, {"projection", projection_of(worker)}};
    for (const char* key :
         {"dispatchId", "taskId", "runId", "workerState", "dispatchStatus", "agentTerminalHandle", "resource"})
      row[key] = worker[key];
    rows.insert(rows.begin(), row);
  }
  const std::size_t from = position_in(call, "workers.");
  const std::size_t limit = call.number("limit", 100);
  const bool has_more = from + limit < rows.size();
  const Json next = has_more ? Json(fmt::format("workers.{}", from + limit)) : Json();
  return {{"workers", slice(rows, from, limit)},
          {"counts", counts},
          {"scope", call["run"].is_null() ? Json{{"source", "all"}} : Json{{"run", call["run"]}, {"source", "flag"}}},
          {"page", {{"limit", limit}, {"total", rows.size()}, {"hasMore", has_more}, {"nextCursor", next}}}};
}

Json transcript_of(Json rows, bool limited) {
  Json messages = Json::array();
  for (Json& row : rows) {
    const Json block{{"type", "text"}, {"text", row["text"]}};
    messages.push_back({{"role", row["role"]}, {"blocks", Json::array({block})}});
  }
  return {{"messages", messages}, {"limited", limited}, {"returnedMessageCount", messages.size()}};
}

Json terminal_tail_of(const Json& worker, Json rows, bool limited) {
  Json tail = Json::array();
  for (Json& row : rows) tail.push_back(row["text"]);
  return {{"handle", worker["agentTerminalHandle"]},
          {"status", is_settled(worker) ? "exited" : "running"},
          {"tail", tail},
          {"truncated", limited}};
}

Json read(World& world, const Call& call) {
  const Json& worker = world.worker(call["dispatch"]);
  const std::string wanted = call.text("source", "auto");
  const bool is_exact = wanted != "terminal" && worker["hasTranscript"] == true;
  if (wanted == "transcript" && !is_exact) throw Refusal("transcript_required", "this worker has no transcript");
  const std::string source = is_exact ? "transcript" : "terminal";
  const std::string identity = call.text("dispatch") + "." + source + ".";
  if (call.text("cursor").starts_with(call.text("dispatch") + ".") && !call.text("cursor").starts_with(identity))
    throw Refusal("source_changed", "the cursor belongs to another source");

  // Without a cursor it is the newest rows, and cursors only move forward.
  const std::size_t total = worker["rows"].size();
  const std::size_t limit = call.number("limit", 50);
  const std::size_t from = call["cursor"].is_null() ? total - std::min(total, limit) : position_in(call, identity);
  const Json rows = slice(worker["rows"], from, limit);
  const bool limited = call["cursor"].is_null() ? from > 0 : from + rows.size() < total;
  const std::string cursor = identity + std::to_string(from + rows.size());
  const bool fell_back = wanted == "auto" && !is_exact;
  Json page{{"dispatchId", worker["dispatchId"]},
            {"source", source},
            {"sourceIdentity", identity},
            {"cursor", cursor},
            {"status", {{"worker", worker["workerState"]}}},
            {"fallbackReason", fell_back ? Json("provider_unsupported") : Json()},
            {"sourceExact", is_exact},
            {"contentComplete", is_exact && !limited},
            {"warnings", Json::array()}};
  if (fell_back) page["clipping"] = {"terminal_fallback"};
  page[source] = is_exact ? transcript_of(rows, limited) : terminal_tail_of(worker, rows, limited);
  page[source]["nextCursor"] = cursor;
  return page;
}

Json stop(World& world, const Call& call) {
  Json& worker = world.worker(call["dispatch"]);
  Json result{{"dispatchId", worker["dispatchId"]}, {"alreadySettled", is_settled(worker)}, {"processAction", "none"}};
  if (!is_settled(worker)) {
    if (worker["workerState"] != "ready" && worker["workerState"] != "start_unknown")
      throw Refusal("dispatch_inactive", "a worker that is " + worker["workerState"].dump() + " cannot be stopped");
    if (call.fault == "stop_unknown" || !owns_terminal(worker)) {
      worker["workerState"] = "stop_unknown";
      result["lastError"] = "the agent was not seen to end";
    } else {
      worker.update({{"workerState", "stopped"}, {"dispatchStatus", "failed"}});
      world.close_terminal(worker["agentTerminalHandle"]);
      result["processAction"] = "closed_agent_terminal";
    }
  }
  result["state"] = worker["workerState"];
  return result;
}

// Empty if nothing keeps the terminal.
std::string reason_to_retain(const Json& worker) {
  const Json& ownership = worker["resource"]["ownershipState"];
  if (ownership == "user_owned") return "user_takeover";
  if (ownership == "external") return "external_terminal";
  if (!owns_terminal(worker)) return "ownership_transferred";
  return worker["workerState"] == "stopped" || worker["workerState"] == "abandoned" ? "identity_unproven" : "";
}

Json release(World& world, const Call& call) {
  Json& worker = world.worker(call["dispatch"]);
  if (!is_settled(worker)) throw Refusal("dispatch_inactive", "the worker has not settled");
  Json& resource = worker["resource"];
  Json result{{"dispatchId", worker["dispatchId"]}, {"processAction", "none"}};
  if (resource["releaseState"] == "released") {
    result["state"] = "already_released";
  } else if (const std::string reason = reason_to_retain(worker); !reason.empty()) {
    resource.update({{"releaseState", "retained"}, {"retainedReason", reason}});
    result.update({{"state", "retained"}, {"reason", reason}});
  } else if (call.fault == "release_unknown" || call.fault == "release_pending") {
    resource["releaseState"] = call.fault == "release_unknown" ? "unknown" : "requested";
    result["state"] = call.fault;
  } else {
    resource.update(
        {{"releaseState", "released"}, {"ownershipState", "released"}, {"archive", {{"status", "captured"}}}});
    world.close_terminal(worker["agentTerminalHandle"]);
    result.update({{"state", "released"}, {"processAction", "closed_agent_terminal"}});
  }
  result["archive"] = resource["archive"];
  return result;
}

}  // namespace

std::vector<Command> worker_commands() {
  return {
      {"orchestration worker-start",
       "--spec TEXT --agent NAME [--run ID] [--from HANDLE] [--worktree SELECTOR] [--task-title TEXT] [--model NAME] "
       "[--effort LEVEL] [--retry-request UUID]",
       start_worker},
      {"orchestration worker-show", "--dispatch ID", show},
      {"orchestration worker-list",
       "[--run ID] [--cursor CURSOR] [--limit N] [--include-remote] "
       "[--terminal-state active|reclaimable|retained|release_pending|release_unknown|released]",
       list},
      {"orchestration worker-read", "--dispatch ID [--source auto|transcript|terminal] [--limit N] [--cursor CURSOR]",
       read},
      {"orchestration worker-stop", "--dispatch ID [--retry-request UUID]", stop},
      {"orchestration worker-release", "--dispatch ID [--retry-request UUID]", release},
  };
}

}  // namespace plugboard::mock_orca
