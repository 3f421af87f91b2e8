#pragma once

#include "plugboard/conformance/rules/executa/conversation.hpp"

// Getting a plugin to where it waits for its host.
namespace plugboard::conformance::executa {

// A skip, which is a gap if the plugin's handshake says that it does call its host.
Verdict no_reverse_call(Probe& plugin);
// One call of each tool that has made a reverse call. Throws `no_reverse_call` if there is none.
std::vector<SafeCall> calls_that_call_back(Probe& plugin);

struct WaitingInvoke {
  std::string id;
  std::string tool;
  const Message* reverse_call;  // Unanswered. Later ones are served.
};
WaitingInvoke start_waiting_invoke(Probe& plugin);

}  // namespace plugboard::conformance::executa
