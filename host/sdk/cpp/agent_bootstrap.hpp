#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace plugboard::sdk {

struct AgentOptions {
  std::vector<std::string> command;  // An ACP agent.
  // The host's own deadlines are shorter. These only keep a silent agent from being waited for without end.
  std::chrono::steady_clock::duration start_timeout = std::chrono::minutes(2);
  std::chrono::steady_clock::duration call_timeout = std::chrono::minutes(10);
  // What it may ask the tunnel to do, through ACP's `fs/*` and `terminal/*`. Writing includes reading.
  bool reads_files = false;
  bool writes_files = false;
  bool has_terminals = false;
  std::chrono::steady_clock::duration terminal_timeout = std::chrono::hours(1);
};

// Makes this process an ora-ipc agent plugin: a tunnel between the host on stdio and the agent, which is started at
// once and stays in this process's group. Returns the exit status.
int run_agent_bootstrap(const AgentOptions& options);

}  // namespace plugboard::sdk
