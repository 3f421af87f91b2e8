#include "plugboard/orca/coordinator.hpp"

#include <algorithm>

#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/journal.hpp"
#include "plugboard/process/system_name.hpp"

namespace plugboard::orca {
namespace {

constexpr const char* kTitle = "WebCodex Orca Coordinator";
constexpr int kPageSize = 100;
constexpr std::size_t kMaxRunPages = 5;

Intent creation_intent(const Request& request) { return {"create_coordinator", {{"worktree", request["worktree"]}}}; }

Json terminals_of(const Request& request) {
  const Json listed = request.read({"terminal", "list", {{"worktree", request["worktree"]}, {"limit", kPageSize}}});
  if (!at(listed, "result.terminals").is_array())
    throw Failure("invalid_terminal_list", R"(Orca's list has no array "terminals")");
  if (at(listed, "result.truncated") == true)
    throw Failure("terminal_list_truncated",
                  "Orca listed only some terminals, and a coordinator may be among the rest");
  return at(listed, "result.terminals");
}

std::vector<Json> all_runs(const Request& request) {
  std::vector<Json> runs;
  std::vector<Json> cursors{Json()};
  while (cursors.size() <= kMaxRunPages) {
    const Json page = request.read({"orchestration", "run-list", {{"limit", kPageSize}, {"cursor", cursors.back()}}});
    const Json& rows = at(page, "result.runs");
    if (!rows.is_array()) throw Failure("invalid_run_list", R"(Orca's list has no array "runs")");
    runs.insert(runs.end(), rows.begin(), rows.end());
    const Json& next = at(page, "result.nextCursor");
    if (next.is_null() || in_words(next).empty()) return runs;
    if (std::ranges::count(cursors, next) > 0) throw Failure("run_cursor_loop", "Orca's list of Runs repeats a cursor");
    cursors.push_back(next);
  }
  throw Failure("run_list_incomplete", "Orca has over 500 Runs, and a coordinator may be among those not read");
}

// Adds one, with this source, if the handle has none yet.
Json& candidate_for(Json& candidates, const Json& handle, const char* source) {
  for (Json& candidate : candidates) {
    if (candidate["terminal"] == handle) return candidate;
  }
  return candidates.emplace_back(Json{{"terminal", handle}, {"source", source}, {"runIds", Json::array()}});
}

}  // namespace

Json look_up_coordinator(const Request& request) {
  const Json terminals = terminals_of(request);
  const auto is_listed = [&](const Json& handle) {
    return is_text(handle) && std::any_of(terminals.begin(), terminals.end(),
                                          [&](const Json& terminal) { return at(terminal, "handle") == handle; });
  };
  const Json record = creation_intent(request).record();
  const Json journalled = record["status"] == "confirmed" ? at(record, "receipt.result.terminal.handle") : Json();

  Json candidates = Json::array();
  if (is_listed(journalled)) candidate_for(candidates, journalled, "plugin_journal");
  for (const Json& terminal : terminals) {
    if (at(terminal, "title") == kTitle || at(terminal, "name") == kTitle)
      candidate_for(candidates, at(terminal, "handle"), "")["source"] = "terminal_title";
  }
  // A shell may overwrite the title, but a Run remembers its coordinator.
  for (const Json& run : all_runs(request)) {
    if (!is_listed(at(run, "coordinator_handle"))) continue;
    Json& ids = candidate_for(candidates, run["coordinator_handle"], "orca_run_registry")["runIds"];
    if (is_text(at(run, "id")) && std::count(ids.begin(), ids.end(), run["id"]) == 0) ids.push_back(run["id"]);
  }

  const auto found = [&](const char* status, Json members) {
    members.update({{"status", status}, {"worktree", request["worktree"]}});
    return members;
  };
  if (is_text(journalled) && !is_listed(journalled)) {
    return found("stale", {{"previousHandle", journalled},
                           {"candidates", candidates},
                           {"requiredAction", "inspect_orca_before_manual_rebind"}});
  }
  if (candidates.size() > 1)
    return found("ambiguous", {{"candidates", candidates}, {"requiredAction", "select_exact_coordinator_handle"}});
  if (candidates.empty()) {
    return found("missing", {{"headlessSupported", false},
                             {"requiredAction", "create_one_visible_terminal_with_explicit_approval"}});
  }
  if (const std::string handle = in_words(candidates[0]["terminal"]); !handle.starts_with("term_"))
    throw Failure("invalid_coordinator", "the coordinator's handle should start with term_, but is " + handle);
  return found("reused", candidates[0]);
}

Json ensure_coordinator(const Request& request) {
  const Json found = look_up_coordinator(request);
  if (found["status"] == "reused") return request.local(found);
  if (found["status"] == "ambiguous") {
    throw Failure("ambiguous_coordinator", "several terminals could be the coordinator; choose one by its handle",
                  {{"candidates", found["candidates"]}});
  }
  if (found["status"] == "stale") {
    throw Failure("stale_coordinator",
                  "the coordinator that was created earlier is gone; to allow another, a person deletes the journal "
                  "record " +
                      in_words(creation_intent(request).record()["key"]),
                  {{"previousHandle", found["previousHandle"]}});
  }
  // Orca refuses --shell on any other system.
  const Json shell = process::system_name() == "win32" ? Json("git-bash") : Json();
  const Command create{
      "terminal", "create", {{"worktree", request["worktree"]}, {"shell", shell}, {"title", kTitle}}, kLongWait};
  return creation_intent(request).once([&] { return request.mutate(create); });
}

}  // namespace plugboard::orca
