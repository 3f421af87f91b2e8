#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "plugboard/process/descriptor.hpp"
#include "plugboard/process/environment.hpp"
#include "plugboard/process/guardian.hpp"

namespace plugboard::process {

struct Command {
  // No shell is involved. A bare program name is looked for in the environment's PATH, then beside the running
  // program. A relative path starts from `cwd`. On Windows it may lack an extension of PATHEXT.
  std::vector<std::string> argv;
  std::filesystem::path cwd = {};  // Empty for this process's own.
  Environment environment = {};
  // Refuses a script that cannot run, though the `env` or the interpreter in front of it would start.
  bool check_script = false;
  // Its stderr goes into the pipe of its stdout, which keeps the two in order.
  bool merges_errors = false;
  // On Windows, a .cmd or .bat file is run through cmd.exe, or else refused.
  bool runs_batch_files = true;
};

struct LaunchError {
  bool not_found = false;
  std::string message;  // Names the program and the likely cause.
};

// This process's ends of a child's standard streams.
struct ChildPipes {
  Descriptor input;
  Descriptor output;
  Descriptor error;
};

struct Launched {
  int pid = -1;
  ChildPipes pipes;
};

// Starts a process with default signal handling and no descriptors but its three pipes. With a guardian it leads a
// process group of its own and has no terminal; without one it stays in this process's group. The caller must reap it:
// see Child.
std::variant<Launched, LaunchError> launch(const Command& command, const Guardian* guardian);

}  // namespace plugboard::process
