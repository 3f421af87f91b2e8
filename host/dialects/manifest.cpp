#include "plugboard/dialects/manifest.hpp"

#include <algorithm>
#include <regex>

#include <fmt/core.h>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/dialects/variable_name.hpp"
#include "plugboard/process/diagnosis.hpp"
#include "plugboard/process/paths.hpp"

namespace plugboard::dialects {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxIdBytes = 200;

// The id names the plugin's storage folder.
std::optional<std::string> fault_in_id(const std::string& id) {
  if (id.empty() || id.size() > kMaxIdBytes) return fmt::format("must be 1 to {} bytes", kMaxIdBytes);
  if (id == "." || id == ".." || id.find_first_of("/\\") != std::string::npos)
    return fmt::format("is {}, a path that would leave the plugin's own folder", wire::quote(id));
  if (wire::printable(id) != id) return "must not contain control characters";
  return std::nullopt;
}

std::optional<Manifest> read_declared(const fs::path& folder) {
  if (has_file(folder / "plugboard.toml")) return read_plugboard_toml(folder / "plugboard.toml");
  for (const Dialect* dialect : all_dialects()) {
    if (dialect->read_manifest && has_file(folder / dialect->manifest_file)) {
      return dialect->read_manifest(folder / dialect->manifest_file);
    }
  }
  return std::nullopt;
}

}  // namespace

bool has_file(const fs::path& file) {
  std::error_code error;
  if (fs::symlink_status(file, error).type() == fs::file_type::not_found) return false;
  // Opening a FIFO or a device could block the host.
  if (fs::is_regular_file(file, error)) return true;
  throw ConfigError(file, error ? "cannot be read: " + error.message() : "is not a regular file");
}

std::vector<fs::path> list_folders(const fs::path& parent, std::vector<ConfigError>& problems) {
  std::vector<fs::path> folders;
  std::error_code error;
  for (fs::directory_iterator entry(parent, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code dangling;
    if (entry->is_directory(dangling)) folders.push_back(entry->path());
  }
  if (error && error != std::errc::no_such_file_or_directory)
    problems.emplace_back(parent, "cannot be listed: " + error.message());
  std::ranges::sort(folders);
  return folders;
}

process::Command Manifest::launch_command(process::Environment inherited) const {
  if (dialect->prepare_environment) dialect->prepare_environment(*this, inherited);
  for (const auto& [name, value] : environment) inherited[name] = value;
  return {.argv = command,
          .cwd = cwd,
          .environment = std::move(inherited),
          .check_script = true,
          .runs_batch_files = dialect->runs_batch_files};
}

std::optional<Manifest> read_manifest(const fs::path& folder) {
  const fs::path absolute = process::absolute_path(folder);
  if (auto declared = read_declared(absolute)) return declared;
  // The folder's own name may matter, which "." and "name/" hide.
  const fs::path named = (absolute / "").lexically_normal().parent_path();
  for (const Dialect* dialect : all_dialects()) {
    if (!dialect->read_bare_folder) continue;
    if (auto inferred = dialect->read_bare_folder(named)) {
      inferred->is_inferred = true;
      return inferred;
    }
  }
  return std::nullopt;
}

Manifest manifest_for_command(const Dialect& dialect, std::vector<std::string> command) {
  Manifest manifest{fs::path(command.at(0)).filename().string(), &dialect, std::move(command)};
  manifest.kind = dialect.default_kind;
  manifest.folder = fs::current_path();
  manifest.cwd = manifest.folder;
  manifest.entry = entry_of(manifest);
  allow_for_first_start(manifest);
  return manifest;
}

Manifest begin_manifest(const Dialect& dialect, const Config& id) {
  if (const auto fault = fault_in_id(id.string())) id.fail(*fault);
  return begin_manifest(dialect, id.string(), id.file());
}

Manifest begin_manifest(const Dialect& dialect, const std::string& id, const fs::path& file) {
  if (const auto fault = fault_in_id(id)) throw ConfigError(file, "the plugin's id " + *fault);
  Manifest manifest{id, &dialect, {}};
  manifest.kind = dialect.default_kind;
  manifest.file = file.lexically_normal();
  manifest.folder = manifest.file.parent_path();
  manifest.cwd = manifest.folder;
  return manifest;
}

bool lies_inside(const fs::path& path, const fs::path& folder) {
  const fs::path within = path.lexically_relative(folder);
  return !within.empty() && *within.begin() != "..";
}

fs::path file_inside(const fs::path& folder, const Config& relative) {
  const std::string name = relative.argument();
  const fs::path file = (folder / name).lexically_normal();
  if (!lies_inside(file, folder)) {
    relative.fail(fmt::format("is {}, which is outside the plugin's folder", wire::quote(name)));
  }
  std::error_code unreadable;
  if (!fs::is_regular_file(file, unreadable)) fail_for_missing_file(relative);
  return file;
}

void fail_for_missing_file(const Config& relative, bool has_build_step) {
  try {
    relative.fail(fmt::format("is {}, but there is no such file", wire::quote(relative.string())));
  } catch (const ConfigError& error) {
    if (!has_build_step && !process::is_build_output(relative.string())) throw;
    throw NotBuiltError(error.file, error.message + "; build the package first");
  }
}

fs::path entry_of(const Manifest& manifest) {
  std::error_code unreadable;
  for (const std::string& word : manifest.command) {
    if (fs::is_regular_file(manifest.cwd / word, unreadable) && fs::path(word).is_relative()) {
      return (manifest.cwd / word).lexically_normal();
    }
  }
  return manifest.command.front();
}

bool is_semantic_version(const std::string& text) {
  static const std::regex form(R"((0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-(0|[1-9]\d*|\d*[A-Za-z-][0-9A-Za-z-]*))"
                               R"((\.(0|[1-9]\d*|\d*[A-Za-z-][0-9A-Za-z-]*))*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)");
  // std::regex recurses once for each character.
  constexpr std::size_t kMaxVersionBytes = 256;
  return text.size() <= kMaxVersionBytes && std::regex_match(text, form);
}

process::Environment read_environment(const Config& table) {
  process::Environment environment;
  for (const auto& [name, value] : table.members()) {
    if (!is_variable_name(name)) value.fail("is not a variable's name");
    // Checked first, since Config's own error would quote what may be a secret.
    if (!value.json().is_string()) value.fail("must be a string");
    environment[name] = value.argument();
  }
  return environment;
}

// A variable may give a path from the host's directory, but the plugin starts in its own.
std::string program_from(const char* variable, const std::string& fallback) {
  const std::string program = process::variable(variable).value_or(fallback);
  return process::has_folder(program) ? process::absolute_path(program).string() : program;
}

}  // namespace plugboard::dialects
