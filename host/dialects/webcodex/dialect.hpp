#pragma once

#include <string>
#include <vector>

#include "plugboard/dialects/dialect.hpp"

namespace plugboard::dialects::webcodex {

const Dialect& dialect();

// The providers in a Runner's configuration file. A PluginList::Reader.
std::vector<Manifest> read_runner_toml(const std::filesystem::path& file, std::vector<ConfigError>& problems);
void prepare_environment(const Manifest& manifest, process::Environment& inherited);

// The last line on stderr of a provider that never ran because its profile's script failed.
inline constexpr std::string_view kInitScriptFailed = "plugboard: the init_script of the shell profile failed";

}  // namespace plugboard::dialects::webcodex
