#pragma once

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/sdk/definition.hpp"

namespace plugboard::sdk {

struct Service {
  const Definition& definition;
  const ServeOptions& options;
  EventLoop& loop;
  process::ProtocolStreams streams;
};

// From the table of dialects.
std::vector<std::string> served_dialects();

// Each serves the plugin's tools until its host is done, and returns the exit status. They throw std::invalid_argument,
// before they have written anything, for a plugin that the dialect cannot carry. Later dialects have such a
// function too, which the build declares.
int serve_ora_ipc(Service service);
int serve_ora(Service service);
int serve_webcodex(Service service);
int serve_executa(Service service);

// What they throw.
std::invalid_argument cannot_carry(const Tool& tool, std::string_view cause);

}  // namespace plugboard::sdk
