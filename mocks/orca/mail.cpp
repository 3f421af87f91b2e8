#include "plugboard/mock_orca/commands.hpp"
#include "plugboard/mock_orca/generation.hpp"
#include "plugboard/mock_orca/launch.hpp"

namespace plugboard::mock_orca {
namespace {

constexpr std::size_t kMaxPeeked = 100;
constexpr std::size_t kMaxDelivered = 50;

// The newest of the workers that have followed this one up, or else itself.
Json latest_follow_up(World& world, const Json& dispatch_id) {
  for (const Json& worker : world["workers"]) {
    if (worker.value("followUpOf", Json()) == dispatch_id) return latest_follow_up(world, worker["dispatchId"]);
  }
  return world.worker(dispatch_id);
}

Json post_mail(World& world, const Call& call, const Json& run, const std::string& to) {
  return {{"message", world.post({{"run_id", run},
                                  {"from_handle", call.caller(world)},
                                  {"to_handle", to},
                                  {"subject", call["subject"]},
                                  {"body", call.text("body")},
                                  {"type", call.text("type", "status")}})}};
}

// As a current Orca does it.
Json send_to_worker(World& world, const Call& call, const Json& run, const std::string& dispatch_id) {
  const Json worker = latest_follow_up(world, dispatch_id);
  if (worker["dispatchStatus"] == "pending" || worker["dispatchStatus"] == "dispatched")
    return post_mail(world, call, run, "dispatch:" + worker["dispatchId"].get<std::string>());
  const std::string type = call.text("type", "status");
  if (type != "status" && type != "dispatch" && type != "handoff")
    throw Refusal("dispatch_inactive", "a finished worker takes no message of the type " + type);
  return start_follow_up(world, call, worker["dispatchId"]);
}

Json send(World& world, const Call& call) {
  const Json run = call.own_run(world)["id"];
  if (plays_current_orca() && (call["type"] == "escalation" || call["type"] == "decision_gate"))
    throw Refusal("sender_not_assignee", "only a worker sends a message of the type " + call.text("type"));
  const std::string to = call.text("to");
  const std::string id = to.substr(to.find(':') + 1);
  // Each look-up throws if there is no such recipient.
  if (to.starts_with("run:")) {
    world.run(id);
  } else if (to.starts_with("dispatch:")) {
    if (plays_current_orca()) return send_to_worker(world, call, run, id);
    world.worker(id);
  } else {
    world.terminal(to);
  }
  return post_mail(world, call, run, to);
}

Json reply(World& world, const Call& call) {
  const Json from = call.caller(world);
  const Json* const found = world.find("messages", "id", call["id"]);
  if (!found) throw Refusal("runtime_error", "there is no message " + call.text("id"));
  const Json original = *found;
  if (plays_current_orca() && original["type"] == "worker_done")
    throw Refusal("dispatch_inactive", "a worker reads no reply to its last report", {{"effectsApplied", false}});
  const bool is_question = original["type"] == "question";
  const Json* const earlier = is_question ? world.find("messages", "thread_id", original["id"]) : nullptr;
  Json result;
  if (earlier) {
    result["message"] = *earlier;
  } else {
    result["message"] = world.post({{"run_id", original["run_id"]},
                                    {"from_handle", from},
                                    {"to_handle", original["from_handle"]},
                                    {"subject", "Re: " + original["subject"].get<std::string>()},
                                    {"body", call["body"]},
                                    {"type", "status"},
                                    {"thread_id", original["id"]}});
  }
  if (!is_question) return result;
  result["question"] = {{"message_id", original["id"]}, {"status", "answered"}};
  result["duplicate"] = earlier != nullptr;
  return result;
}

Json unread(World& world, const std::string& run, std::size_t limit) {
  Json messages = Json::array();
  for (const Json& message : world["messages"]) {
    if (message["to_handle"] == "run:" + run && message["read"] == 0) messages.push_back(message);
  }
  return slice(messages, 0, limit);
}

void acknowledge(World& world, const std::string& run, const Json& id) {
  Json* const delivery = world.find("deliveries", "id", id);
  if (!delivery || (*delivery)["runId"] != run) throw Refusal("stale_delivery", "that is no Delivery of this Run");
  (*delivery)["openFor"] = nullptr;
  for (const Json& message : (*delivery)["messages"]) {
    Json& stored = *world.find("messages", "id", message["id"]);
    stored["read"] = 1;
  }
}

// The Delivery that is not yet acknowledged, or else a new one if there is mail.
Json deliver(World& world, const std::string& run) {
  if (const Json* const open = world.find("deliveries", "openFor", run))
    return {{"deliveryId", (*open)["id"]}, {"messages", (*open)["messages"]}, {"replayed", true}};
  const Json messages = unread(world, run, kMaxDelivered);
  if (messages.empty()) return Json::object();
  const std::string id = world.new_id("delivery");
  world["deliveries"].push_back({{"id", id}, {"runId", run}, {"openFor", run}, {"messages", messages}});
  return {{"deliveryId", id}, {"messages", messages}};
}

Json check(World& world, const Call& call) {
  const auto run = call.own_run(world, "terminal")["id"].get<std::string>();
  if (!call["ack"].is_null()) acknowledge(world, run, call["ack"]);
  Json result{{"runId", run}, {"acknowledged", call["ack"]}};
  const Json no_delivery{{"deliveryId", nullptr}, {"messages", Json::array()}, {"replayed", false},
                         {"timedOut", false},     {"cancelled", false},        {"connectionLost", false}};
  if (plays_current_orca() && !call["ack"].is_null()) {
    result.update(no_delivery);
    result["next"] = "This only acknowledged. A check without --ack gives new mail.";
  } else if (!call["peek"].is_null()) {
    result["messages"] = unread(world, run, kMaxPeeked);
  } else {
    result.update(no_delivery);
    result.update(deliver(world, run));
    if (plays_current_orca() && !result["deliveryId"].is_null()) {
      acknowledge(world, run, result["deliveryId"]);
      result["deliveryAcknowledged"] = true;
    }
  }
  result["count"] = result["messages"].size();
  return result;
}

}  // namespace

std::vector<Command> mail_commands() {
  return {
      {"orchestration send",
       "--to ADDRESS --subject TEXT [--body TEXT] [--run ID] [--from HANDLE] "
       "[--type status|dispatch|worker_done|escalation|handoff|decision_gate|question] [--retry-request UUID]",
       send},
      {"orchestration reply", "--id ID --body TEXT [--from HANDLE] [--retry-request UUID]", reply},
      {"orchestration check", "[--run ID] [--terminal HANDLE] [--peek] [--ack DELIVERY] [--retry-request UUID]", check},
  };
}

}  // namespace plugboard::mock_orca
