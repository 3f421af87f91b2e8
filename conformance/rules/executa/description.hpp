#pragma once

#include <map>
#include <string>

#include "plugboard/conformance/probe.hpp"
#include "plugboard/dialects/executa/catalogue.hpp"

namespace plugboard::conformance::executa {

// What can be used of a result of describe, whatever else is wrong with it.
struct Description {
  std::string manifest = "{}";
  std::map<std::string, dialects::executa::Tool> tools = {};  // Those that can be called.
  std::string schemas = "[]";                                 // The same, as {name, inputSchema}.
};

// The host stops at the first fault. This records one of each kind.
Description read_description(Probe& plugin, const Message& response);

}  // namespace plugboard::conformance::executa
