#include "plugboard/mock_orca/faults.hpp"

#include <thread>

#include "plugboard/process/signals.hpp"

namespace plugboard::mock_orca {

Json take_fault(World& world, const std::string& command) {
  Json& faults = world["faults"];
  for (auto waiting = faults.begin(); waiting != faults.end(); ++waiting) {
    if ((*waiting)["on"] != command.substr(command.find(' ') + 1) && (*waiting)["on"] != command) continue;
    Json fault = *waiting;
    faults.erase(waiting);
    return fault;
  }
  return nullptr;
}

bool is_breakdown(const Json& fault) {
  return !fault.is_null() && std::string(kBreakdowns).find(fault["kind"].get<std::string>()) != std::string::npos;
}

Output break_down(const Json& fault, const Json& request_id) {
  const auto kind = fault["kind"].get<std::string>();
  // Not for ever, in case whoever started it has gone.
  if (kind == "hang") std::this_thread::sleep_for(std::chrono::minutes(10));
  if (kind == "hang" || kind == "signal") process::die_of(process::signals::kKill);
  if (kind == "no_output") return {"", 1};
  if (kind == "bad_json") return {R"({"id": "cut", "ok": tr)", 0};
  if (kind == "oversized") return {std::string(9 * 1024 * 1024, ' '), 0};
  if (kind == "reply") return {fault.value("stdout", ""), std::stoi(fault.value("status", "0"))};

  // Where Orca is not running, a request never gets an id.
  const bool has_left = kind == "runtime_timeout" || fault.value("when", "") == "after";
  Json data;
  if (!request_id.is_null() && (has_left || kind == "not_sent")) {
    data = {{"orchestrationRequestId", request_id},
            {"recovery", {{"disposition", kind == "not_sent" ? "not_sent" : "outcome_unknown"}}}};
  }
  throw Refusal(kind == "runtime_timeout" ? kind : "runtime_unavailable", "the Orca runtime did not answer", data);
}

}  // namespace plugboard::mock_orca
