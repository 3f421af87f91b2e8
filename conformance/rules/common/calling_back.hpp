#pragma once

#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/common.hpp"

// For dialects in which a plugin calls its host in the course of a call.
namespace plugboard::conformance::common {

// What the shared rules need from such a dialect's conversation.
class CallingBack {
 public:
  virtual ~CallingBack() = default;
  // Sends a call as a host does, without waiting, and returns its id.
  virtual std::string send_call(Probe& plugin, const SafeCall& call) = 0;
  // How many timeouts a host waits for this tool.
  [[nodiscard]] virtual int patience_for(const std::string& tool) const = 0;
  // The method and params of a request that a host may send while `open` is being served.
  virtual SafeCall request_beside(Probe& plugin, const SafeCall& open) = 0;
  // The whole response to a reverse call.
  virtual std::string answer_to(Probe& plugin, const Message& request) = 0;
  // What a rule says if there is none to try.
  virtual Verdict no_reverse_call(Probe& plugin);

  // If set, the next reverse call gets no answer, and this is cleared.
  bool leaves_next_open = false;
};

// One call of each tool that has made a reverse call. Throws `no_reverse_call` if there is none.
std::vector<SafeCall> calls_that_call_back(Probe& plugin);

struct WaitingCall {
  SafeCall call;
  std::string id;
  const Message* reverse_call;  // Unanswered. Later ones are served.
};
// Nothing if it is answered without a reverse call this time.
std::optional<WaitingCall> start_waiting(Probe& plugin, const SafeCall& call);

Rules overlap_rules(std::string_view after);

}  // namespace plugboard::conformance::common
