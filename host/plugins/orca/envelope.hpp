#pragma once

#include "plugboard/orca/command.hpp"

// What a reply of the Orca CLI says of its command.
namespace plugboard::orca {

struct Envelope {
  // Throws Failure, with the effect `unknown`, if this is no reply.
  static Envelope parse(const std::string& output, int exit_code);

  Json json;
  int exit_code;
};

// These give Orca's `result` and `requestId`, or throw Failure.
Json judge_read(const Envelope& reply, const Command& command);
Json judge_mutation(const Envelope& reply, const Command& command);

}  // namespace plugboard::orca
