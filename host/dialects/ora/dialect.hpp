#pragma once

#include <optional>
#include <set>
#include <string>

#include "plugboard/dialects/acp/offer.hpp"
#include "plugboard/dialects/dialect.hpp"

namespace plugboard::dialects::ora {

struct Settings {
  // If a workbench's manifest lists them, no other method may be called.
  std::optional<std::set<std::string, std::less<>>> workbench_methods = {};
  bool old_names = false;
  acp::Offer offer = {};  // To its agent.
};

const Dialect& dialect();

std::optional<Manifest> read_orax_toml(const std::filesystem::path& file);
std::vector<Manifest> read_installed(const std::filesystem::path& plugins_dir, std::vector<ConfigError>& problems);
void read_settings(const Config& table, Manifest& manifest);

}  // namespace plugboard::dialects::ora
