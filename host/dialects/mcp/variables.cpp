#include "plugboard/dialects/mcp/variables.hpp"

#include <cctype>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "plugboard/process/paths.hpp"
#include "plugboard/process/user_folders.hpp"

namespace plugboard::dialects::mcp {
namespace {

constexpr std::string_view kNameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

// Unlike `process::variable`, this takes an empty variable as set.
std::optional<std::string> from_environment(const std::string& name) {
  const process::Environment environment = process::own_environment();
  const auto found = environment.find(name);
  return found == environment.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::string input_named(const std::string& name, const std::optional<std::string>& fallback) {
  std::string variable = "PLUGBOARD_INPUT_";
  for (const char each : name)
    variable += kNameCharacters.find(each) == std::string::npos ? '_' : static_cast<char>(std::toupper(each));
  if (auto given = from_environment(variable)) return std::move(*given);
  if (fallback) return *fallback;
  throw MissingInput{
      fmt::format("it needs the input {}, for which a client would ask; set {}", wire::quote(name), variable)};
}

// Nothing for one that stays as it is written.
std::optional<std::string> Variables::value_of(const std::string& reference) const {
  const std::string name = reference.substr(reference.find(':') + 1);
  if (own.contains(reference)) return own.at(reference);
  if (reference.starts_with("env:")) return from_environment(name).value_or("");
  if (reference.starts_with("input:")) {
    const auto fallback = input_defaults.find(name);
    return input_named(name, fallback == input_defaults.end() ? std::nullopt : std::optional(fallback->second));
  }
  if (reference.starts_with("user_config."))
    return input_named(reference.substr(reference.find('.') + 1), std::nullopt);
  if (reference == "workspaceFolder" || reference == "workspaceRoot" || reference == "cwd") return workspace.string();
  if (reference == "workspaceFolderBasename") return workspace.filename().string();
  if (reference == "userHome") return process::home_folder();
  if (reference == "pathSeparator" || reference == "/") return std::string{process::folder_separators().front()};
  const std::size_t dash = reference.find(":-");
  if (dash == std::string::npos) return from_environment(reference);
  return process::variable(reference.substr(0, dash).c_str()).value_or(reference.substr(dash + 2));
}

std::string Variables::expand_for_open_code(std::string_view text) const {
  std::string expanded;
  while (!text.empty()) {
    const bool is_reference = text.starts_with("{env:") || text.starts_with("{file:");
    const std::size_t end = is_reference ? text.find('}') : std::string::npos;
    if (end == std::string::npos) {
      expanded += text.front();
      text.remove_prefix(1);
      continue;
    }
    std::string name(text.substr(0, end).substr(text.find(':') + 1));
    if (text.starts_with("{env:")) {
      expanded += from_environment(name).value_or("");
    } else {
      if (name.starts_with("~/")) name.replace(0, 1, process::home_folder().value_or("~"));
      if (!has_file(file_folder / name)) throw ConfigError(file_folder / name, "there is no such file");
      expanded += boost::trim_copy(read_file(file_folder / name, kMaxConfigBytes));
    }
    text.remove_prefix(end + 1);
  }
  return expanded;
}

std::string Variables::expand(const Config& value) const {
  // Config's own error would quote what may be a secret.
  if (value && !value.json().is_string()) value.fail("must be a string");
  std::string whole = value.argument();
  if (spelling == Spelling::none) return whole;
  if (spelling == Spelling::open_code) return expand_for_open_code(whole);
  std::string expanded;
  for (std::string_view text = whole; !text.empty();) {
    std::size_t taken = 1;
    std::optional<std::string> replacement;
    if (text.starts_with("${")) {
      taken = std::min(text.find('}'), text.size() - 1) + 1;
      if (text[taken - 1] == '}') replacement = value_of(std::string(text.substr(2, taken - 3)));
    } else if (text.starts_with('$') && spelling == Spelling::braces_and_bare) {
      taken = std::min(text.find_first_not_of(kNameCharacters, 1), text.size());
      replacement = from_environment(std::string(text.substr(1, taken - 1)));
    }
    expanded += replacement.value_or(std::string(text.substr(0, taken)));
    text.remove_prefix(taken);
  }
  return expanded;
}

}  // namespace plugboard::dialects::mcp
