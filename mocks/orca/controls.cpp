#include <fmt/core.h>

#include "plugboard/mock_orca/commands.hpp"
#include "plugboard/mock_orca/faults.hpp"

namespace plugboard::mock_orca {
namespace {

Json post_from_worker(World& world, const Call& call, const char* type, const char* subject) {
  const Json run = world.worker(call["dispatch"])["runId"];
  return {{"message", world.post({{"run_id", run},
                                  {"from_handle", "dispatch:" + call.text("dispatch")},
                                  {"to_handle", "run:" + run.get<std::string>()},
                                  {"subject", subject},
                                  {"body", call.text("body")},
                                  {"type", type}})}};
}

Json say(World& world, const Call& call) {
  Json& rows = world.worker(call["dispatch"])["rows"];
  for (std::size_t i = 0; i < call.number("times", 1); ++i)
    rows.push_back({{"role", "assistant"}, {"text", call["text"]}});
  return {{"rows", rows.size()}};
}

Json finish(World& world, const Call& call) {
  const bool fails = !call["failed"].is_null();
  world.worker(call["dispatch"])
      .update({{"workerState", fails ? "failed" : "succeeded"},
               {"dispatchStatus", fails ? "failed" : "completed"},
               {"stage", "settled"}});
  return post_from_worker(world, call, "worker_done", fails ? "Failed" : "Done");
}

Json take_over(World& world, const Call& call) {
  Json& resource = world.worker(call["dispatch"])["resource"];
  resource.update(
      {{"ownershipState", "user_owned"}, {"releaseState", "retained"}, {"retainedReason", "user_takeover"}});
  return resource;
}

Json patch(World& world, const Call& call) {
  const Json changes = Json::parse(call.text("with"), nullptr, /*allow_exceptions=*/false);
  if (!changes.is_object()) throw Refusal("invalid_argument", "--with must be a JSON object");
  Json& worker = world.worker(call["dispatch"]);
  worker.update(changes, /*merge_objects=*/true);
  return worker;
}

Json retitle(World& world, const Call& call) {
  Json& terminal = world.terminal(call["terminal"]);
  terminal["title"] = call["title"];
  return terminal;
}

Json close(World& world, const Call& call) {
  Json terminal = world.terminal(call["terminal"]);
  world.close_terminal(call["terminal"]);
  return terminal;
}

Json add_worktree(World& world, const Call& call) {
  const Json id = call["id"];
  return world["worktrees"].emplace_back(Json{
      {"id", id}, {"displayName", id}, {"branch", id}, {"path", call.text("path", "/projects/" + call.text("id"))}});
}

Json add_fault(World& world, const Call& call) {
  if (call["kind"] == "not_sent" && call["when"] == "after")
    throw Refusal("invalid_argument", "what is not sent has no effect to come after");
  if (!call["status"].is_null() && call.number("status", 256) > 255)
    throw Refusal("invalid_argument", "--status must be 0 to 255");
  for (const auto family : {run_commands, worker_commands, mail_commands}) {
    for (const Command& command : family()) {
      if (!(" " + command.name).ends_with(" " + call.text("on"))) continue;
      return world["faults"].emplace_back(call.flags);
    }
  }
  throw Refusal("invalid_argument", "--on must name one of Orca's commands, such as worker-start");
}

}  // namespace

std::vector<Command> control_commands() {
  return {
      {"mock say", "--dispatch ID --text TEXT [--times N]", say},
      {"mock ask", "--dispatch ID --body TEXT",
       [](World& world, const Call& call) { return post_from_worker(world, call, "question", "Question"); }},
      {"mock finish", "--dispatch ID [--body TEXT] [--failed]", finish},
      {"mock take-over", "--dispatch ID", take_over},
      {"mock patch", "--dispatch ID --with JSON", patch},
      {"mock retitle", "--terminal HANDLE --title TEXT", retitle},
      {"mock close", "--terminal HANDLE", close},
      {"mock add-worktree", "--id ID [--path PATH]", add_worktree},
      {"mock fault",
       fmt::format("--on COMMAND --kind {}|{} [--when before|after] [--stdout TEXT] [--status STATUS]", kBreakdowns,
                   kOutcomes),
       add_fault},
      {"mock log", "", [](World& world, const Call& /*call*/) { return world["log"]; }},
      {"mock state", "", [](World& world, const Call& /*call*/) { return world.state(); }},
  };
}

}  // namespace plugboard::mock_orca
