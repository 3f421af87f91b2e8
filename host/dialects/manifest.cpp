#include "plugboard/dialects/manifest.hpp"

#include <regex>

#include <fmt/core.h>

#include "plugboard/dialects/dialect.hpp"

namespace plugboard::dialects {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxIdBytes = 200;

bool has_manifest(const fs::path& file) {
  std::error_code error;
  if (fs::symlink_status(file, error).type() == fs::file_type::not_found) return false;
  // Opening a FIFO or a device could block the host.
  if (fs::is_regular_file(file, error)) return true;
  throw ConfigError(file, error ? "cannot be read: " + error.message() : "is not a regular file");
}

}  // namespace

process::Command Manifest::launch_command(process::Environment inherited) const {
  if (dialect->prepare_environment) dialect->prepare_environment(*this, inherited);
  for (const auto& [name, value] : environment) inherited[name] = value;
  return {command, cwd, std::move(inherited)};
}

std::optional<Manifest> read_manifest(const fs::path& folder) {
  const fs::path absolute = fs::absolute(folder);
  if (has_manifest(absolute / "plugboard.toml")) return read_plugboard_toml(absolute / "plugboard.toml");
  for (const Dialect* dialect : all_dialects()) {
    if (dialect->read_manifest && has_manifest(absolute / dialect->manifest_file)) {
      return dialect->read_manifest(absolute / dialect->manifest_file);
    }
  }
  return std::nullopt;
}

Manifest manifest_for_command(const Dialect& dialect, std::vector<std::string> command) {
  Manifest manifest{fs::path(command.at(0)).filename().string(), &dialect, std::move(command)};
  manifest.kind = dialect.default_kind;
  manifest.folder = manifest.cwd = fs::current_path();
  manifest.entry = entry_of(manifest);
  return manifest;
}

Manifest begin_manifest(const Dialect& dialect, const Config& id) {
  Manifest manifest{id.string(), &dialect, {}};
  manifest.kind = dialect.default_kind;
  // The id names the plugin's storage folder.
  if (manifest.id.empty() || manifest.id.size() > kMaxIdBytes)
    id.fail(fmt::format("must be 1 to {} bytes", kMaxIdBytes));
  if (manifest.id == "." || manifest.id == ".." || manifest.id.find_first_of("/\\") != std::string::npos) {
    id.fail(fmt::format("is {}, a path that would leave the plugin's own folder", wire::quote(manifest.id)));
  }
  if (wire::printable(manifest.id) != manifest.id) id.fail("must not contain control characters");
  manifest.file = id.file().lexically_normal();
  manifest.folder = manifest.cwd = manifest.file.parent_path();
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
  if (!fs::is_regular_file(file, unreadable)) {
    relative.fail(fmt::format("is {}, but there is no such file", wire::quote(name)));
  }
  return file;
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
  return text.size() <= 256 && std::regex_match(text, form);
}

process::Environment read_environment(const Config& table) {
  process::Environment environment;
  for (const auto& [name, value] : table.members()) {
    if (name.empty() || name.find_first_of({'=', '\0'}) != std::string::npos) value.fail("is not a variable's name");
    // Checked first, since Config's own error would quote what may be a secret.
    if (!value.json().is_string()) value.fail("must be a string");
    environment[name] = value.argument();
  }
  return environment;
}

// A variable may give a path from the host's directory, but the plugin starts in its own.
std::string program_from(const char* variable, const std::string& fallback) {
  const std::string program = process::variable(variable).value_or(fallback);
  return program.find('/') == std::string::npos ? program : fs::absolute(program).string();
}

}  // namespace plugboard::dialects
