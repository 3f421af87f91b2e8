#pragma once

#include <chrono>
#include <filesystem>
#include <vector>

#include "plugboard/dialects/dialect.hpp"

namespace plugboard::dialects::executa {

// What a manifest may ask for beyond what the official host does.
struct Settings {
  bool one_shot = false;                                  // A process for each request, and no `initialize`.
  bool pretty = false;                                    // A response may span lines.
  Duration initialize_timeout = std::chrono::seconds(5);  // After this much silence `describe` is sent anyway.
  std::optional<std::vector<std::filesystem::path>> file_folders = {};  // In place of the usual ones.
};

const Dialect& dialect();

std::optional<Manifest> read_executa_json(const std::filesystem::path& file);
std::optional<Manifest> read_bare_folder(const std::filesystem::path& folder);
void read_settings(const Config& table, Manifest& manifest);
void prepare_environment(const Manifest& manifest, process::Environment& inherited);

}  // namespace plugboard::dialects::executa
