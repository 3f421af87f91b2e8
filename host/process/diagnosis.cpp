#include "plugboard/process/diagnosis.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/process/program_name.hpp"

namespace plugboard::process {
namespace {

namespace fs = std::filesystem;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// The file in a command such as `node dist/index.js`.
std::optional<fs::path> script_of(const Command& command, const fs::path& cwd) {
  if (command.argv.size() < 2 || command.argv[1].starts_with('-')) return std::nullopt;
  const std::string interpreter = program_name(command.argv.front());
  if (!is_one_of(interpreter, {"node", "bun"}) && !interpreter.starts_with("python")) return std::nullopt;
  const fs::path script = (cwd / command.argv[1]).lexically_normal();
  return is_one_of(script.extension().string(), {".js", ".mjs", ".cjs", ".py"}) ? std::optional(script) : std::nullopt;
}

}  // namespace

std::string explain_missing_program(const Command& command, const fs::path& cwd) {
  const std::string& name = command.argv.front();
  constexpr std::string_view kCause = "no executable of that name is on PATH";
  std::error_code unknown;
  if (fs::is_regular_file(cwd / name, unknown))
    return fmt::format("{}; for the file in its folder, write ./{}", kCause, name);
  if (is_one_of(name, {"uv", "uvx", "python", "python3", "node", "npx", "bun", "deno", "go", "cargo", "java"}))
    return fmt::format("{}; install {}, or add its folder to PATH", kCause, name);
  if (name.find(' ') != std::string::npos)
    return fmt::format("{}; if that is a program with its arguments, give each as a word of its own", kCause);
  return std::string(kCause);
}

std::string explain_missing_file(const fs::path& file, const fs::path& cwd) {
  const bool needs_build = is_build_output(file.lexically_relative(cwd));
  return fmt::format("there is no file {}{}", file.string(), needs_build ? "; build the plugin first" : "");
}

std::string explain_missing_folder(const fs::path& cwd) {
  return fmt::format("its working directory {} does not exist", cwd.string());
}

std::optional<std::string> find_unbuilt_script(const Command& command, const fs::path& cwd) {
  const auto script = script_of(command, cwd);
  std::error_code unknown;
  // Any other missing script is named well enough by its interpreter.
  const bool is_unbuilt = script && is_build_output(script->lexically_relative(cwd)) && !fs::exists(*script, unknown) &&
                          fs::is_directory(cwd, unknown);
  return is_unbuilt ? std::optional(explain_missing_file(*script, cwd)) : std::nullopt;
}

bool is_build_output(const fs::path& relative) {
  const fs::path folders = relative.lexically_normal().parent_path();
  if (folders.empty() || folders.is_absolute() || *folders.begin() == "..") return false;
  return std::ranges::any_of(folders, [](const fs::path& folder) {
    return is_one_of(folder.string(), {"dist", "build", "out", "target", "bin"});
  });
}

std::optional<std::string_view> unfinished_question(std::string_view output) {
  constexpr std::size_t kLongestQuestion = 1024;
  const std::string_view line = output.substr(output.find_last_of("\r\n") + 1);
  // A message that lacks only its line end may hold any text.
  if (line.size() > kLongestQuestion || line.find('{') != std::string_view::npos) return std::nullopt;
  const std::string_view trimmed = line.substr(0, line.find_last_not_of(' ') + 1);
  const auto has = [line](const char* part) { return boost::icontains(line, part); };
  const bool is_question = trimmed.ends_with('?') || has("? ") || has("y/n") || has("yes/no") || has("press enter") ||
                           (trimmed.ends_with(':') && (has("password") || has("username") || has("enter ")));
  return is_question ? std::optional(line) : std::nullopt;
}

}  // namespace plugboard::process
