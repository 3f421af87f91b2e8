#include "plugboard/mock_orca/world.hpp"

#include <fmt/core.h>

#include "plugboard/process/confined_folder.hpp"
#include "plugboard/process/environment.hpp"
#include "plugboard/wire/encodings.hpp"

namespace plugboard::mock_orca {
namespace {

constexpr const char* kFile = "orca.json";
constexpr std::size_t kMaxStateBytes = 256 * 1024 * 1024;
constexpr const char* kNewWorld = R"({
  "version": 1, "counters": {},
  "worktrees": [{"id": "w1", "displayName": "app", "path": "/projects/app", "branch": "main"},
                {"id": "w2", "displayName": "docs", "path": "/projects/docs", "branch": "docs"}],
  "terminals": [], "runs": [], "workers": [], "messages": [], "deliveries": [], "requests": [], "faults": [], "log": []
})";

// For what stands before the colon in a selector of a worktree.
const char* member_selected_by(const std::string& kind) {
  if (kind == "path") return "path";
  if (kind == "branch") return "branch";
  if (kind == "name") return "displayName";
  return "id";
}

}  // namespace

void World::transact(const std::function<void(World&)>& change) {
  const auto folder = process::ConfinedFolder::make(process::state_folder("MOCK_ORCA_DIR", "mock-orca"));
  folder.lock();
  folder.remove_drafts();
  std::string before = kNewWorld;
  try {
    before = folder.read({kFile}, kMaxStateBytes);
  } catch (const process::FileError& error) {
    if (error.kind != process::FileError::Kind::not_found) throw;
  }
  World world;
  world.state_ = Json::parse(before);
  change(world);
  const std::string after = world.state_.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (after != before) folder.write({kFile}, after);
}

Json* World::find(const char* table, const char* key, const Json& value) {
  for (Json& row : state_[table]) {
    if (row[key] == value) return &row;
  }
  return nullptr;
}

Json& World::require(const char* table, const char* key, const Json& value, const char* code) {
  Json* const row = find(table, key, value);
  if (!row) throw Refusal(code, fmt::format("none of the {} is {}", table, value.dump()));
  return *row;
}

Json& World::run(const Json& id) { return require("runs", "id", id, "run_not_found"); }

Json& World::worker(const Json& dispatch_id) {
  return require("workers", "dispatchId", dispatch_id, "dispatch_not_found");
}

Json& World::terminal(const Json& handle) { return require("terminals", "handle", handle, "terminal_handle_stale"); }

Json& World::worktree(const std::string& selector) {
  if (selector == "active" || selector == "current") return state_["worktrees"][0];
  const std::size_t colon = selector.find(':');
  const std::string kind = colon == std::string::npos ? "id" : selector.substr(0, colon);
  return require("worktrees", member_selected_by(kind), selector.substr(colon + 1), "selector_not_found");
}

std::string World::new_id(const std::string& prefix) {
  const int count = state_["counters"].value(prefix, 0) + 1;
  state_["counters"][prefix] = count;
  return fmt::format("{}_{}", prefix, count);
}

std::string World::new_uuid() { return "00000000-0000-4000-8000-" + wire::sha256(new_id("uuid")).substr(0, 12); }

Json& World::open_terminal(const std::string& selector, const Json& title) {
  const Json& place = worktree(selector);
  return state_["terminals"].emplace_back(Json{{"handle", new_id("term")},
                                               {"title", title},
                                               {"worktreeId", place["id"]},
                                               {"worktreePath", place["path"]},
                                               {"connected", true},
                                               {"writable", true}});
}

void World::close_terminal(const Json& handle) {
  std::erase_if(state_["terminals"].get_ref<Json::array_t&>(),
                [&](const Json& row) { return row["handle"] == handle; });
}

Json& World::post(const Json& message) {
  Json& posted = state_["messages"].emplace_back(Json{{"id", new_id("msg")},
                                                      {"priority", "normal"},
                                                      {"thread_id", nullptr},
                                                      {"payload", nullptr},
                                                      {"read", 0},
                                                      {"created_at", now()}});
  posted.update(message);
  return posted;
}

std::string now() { return wire::iso_time(std::chrono::system_clock::now()); }

}  // namespace plugboard::mock_orca
