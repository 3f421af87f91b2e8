#pragma once

#include <string>

#include "plugboard/dialects/manifest.hpp"
#include "plugboard/process/launcher.hpp"
#include "plugboard/runtime/options.hpp"

namespace plugboard::inspector {

struct CheckChoices {
  bool exercise = false;  // It may call tools and send prompts.
  process::Environment credentials = {};
};

// Runs the plugboard-check beside this program, with its progress on stderr and its HTML report on stdout.
// A plugin whose manifest cannot be read is checked by its `name`, which is then a folder.
process::Command check_command(const runtime::HostOptions& options, const Result<dialects::Manifest>& plugin,
                               const std::string& name, const CheckChoices& choices);

}  // namespace plugboard::inspector
