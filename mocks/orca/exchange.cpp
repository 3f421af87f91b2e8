#include "plugboard/mock_orca/exchange.hpp"

#include <algorithm>
#include <optional>

#include "plugboard/mock_orca/concise_view.hpp"
#include "plugboard/mock_orca/faults.hpp"

namespace plugboard::mock_orca {
namespace {

Output envelope(Json members, const Json& id, int status) {
  members.update({{"id", id}, {"_meta", {{"runtimeId", id == "local" ? Json() : "mock"}}}});
  return {members.dump(2, ' ', false, Json::error_handler_t::replace) + "\n", status};
}

// One command, from its arrival to its reply.
class Exchange {
 public:
  explicit Exchange(const Words& words) {
    const auto flags = std::ranges::find_if(words, [](const std::string& word) { return word.starts_with("--"); });
    for (auto word = words.begin(); word != flags; ++word) name_ += (name_.empty() ? "" : " ") + *word;
    if (!name_.starts_with("mock ")) World::transact([&](World& world) { world["log"].push_back(words); });
    const std::vector<Command> commands = all_commands();
    const auto found = std::ranges::find(commands, name_, &Command::name);
    if (found == commands.end()) throw Refusal("invalid_argument", "there is no command \"" + name_ + "\"; see --help");
    command_ = *found;
    call_ = command_.parse({flags, words.end()});
  }

  Output run() {
    World::transact([this](World& world) {
      id_ = world.new_uuid();
      fault_ = take_fault(world, name_);
      if (has_receipt())
        request_id_ = call_["retry-request"].is_null() ? Json(world.new_uuid()) : call_["retry-request"];
    });
    call_.flags.erase("retry-request");
    if (!fault_.is_null()) call_.fault = fault_["kind"];
    const bool breaks_first = is_breakdown(fault_) && fault_.value("when", "before") == "before";
    // In one step, since Orca makes a retry wait for a first try that is still running.
    World::transact([&](World& world) {
      if (const Json* const earlier = world.find("requests", "requestId", request_id_)) {
        if (!breaks_first) replay(*earlier);
        return;
      }
      if (has_receipt() && call_.fault != "not_sent") receive(world);
      if (!breaks_first) take_effect(world);
    });
    if (is_breakdown(fault_)) return break_down(fault_, request_id_);
    if (call_.prints_concise_view) return concise_view(name_, result_);
    return envelope({{"ok", true}, {"result", result_}}, id_, is_unsuccessful(result_) ? 1 : 0);
  }

  [[nodiscard]] const Json& id() const { return id_; }

 private:
  [[nodiscard]] bool has_receipt() const {
    const bool only_peeks = !call_["peek"].is_null() && call_["ack"].is_null();
    return command_.usage.find("--retry-request") != std::string::npos && !only_peeks;
  }

  [[nodiscard]] Json input() const { return {name_, call_.flags}; }

  void receive(World& world) const {
    world["requests"].push_back({{"requestId", request_id_},
                                 {"state", "pending"},
                                 {"method", name_},
                                 {"input", input()},
                                 {"createdAt", now()},
                                 {"updatedAt", now()}});
  }

  void replay(const Json& earlier) {
    if (earlier["input"] != input()) throw Refusal("request_mismatch", "that request id was used with other input");
    if (earlier["state"] == "pending")
      throw Refusal("operation_unknown", "that request was never seen to end", {{"requestId", request_id_}});
    result_ = earlier["receipt"];
    result_["mutation"]["replayed"] = true;
  }

  void take_effect(World& world) {
    result_ = command_.run(world, call_);
    Json* const request = world.find("requests", "requestId", request_id_);
    if (!request) return;
    result_["mutation"] = {{"requestId", request_id_}, {"replayed", false}};
    request->update({{"state", "completed"}, {"receipt", result_}, {"updatedAt", now()}});
  }

  std::string name_;
  Command command_;
  Call call_;
  Json id_ = "local";
  Json request_id_;
  Json fault_;
  Json result_;
};

}  // namespace

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const auto family : {run_commands, worker_commands, mail_commands, control_commands})
    std::ranges::copy(family(), std::back_inserter(commands));
  return commands;
}

Output answer(const Words& words) {
  std::optional<Exchange> exchange;
  Json error;
  try {
    return exchange.emplace(words).run();
  } catch (const Refusal& refusal) {
    error = {{"code", refusal.code}, {"message", refusal.what()}};
    if (!refusal.data.is_null()) error["data"] = refusal.data;
  } catch (const std::exception& problem) {
    error = {{"code", "runtime_error"}, {"message", std::string("the mock's state: ") + problem.what()}};
  }
  return envelope({{"ok", false}, {"error", error}}, exchange ? exchange->id() : "local", 1);
}

}  // namespace plugboard::mock_orca
