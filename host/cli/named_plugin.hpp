#pragma once

#include <functional>
#include <string>

#include "plugboard/runtime/host.hpp"

namespace plugboard::cli {

// A plugin as a command line names it: by its id, or else by its folder. `on_folder` tells that it is the latter.
Result<dialects::Manifest> find_named_plugin(
    runtime::Host& host, const std::string& plugin, const std::function<void()>& on_folder = [] {});

}  // namespace plugboard::cli
