#include "plugboard/process/diagnosis.hpp"

#include <algorithm>
#include <cerrno>
#include <sstream>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/process/file_start.hpp"
#include "plugboard/process/search_path.hpp"

namespace plugboard::process {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCrLfShebang = "its #! line ends in CR LF; save the file with LF line ends";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// As much of it as the kernel reads.
std::string first_line_of(const fs::path& file) {
  constexpr std::size_t kLongestShebang = 255;
  const std::string start = read_start_of(file, kLongestShebang);
  return start.substr(0, start.find_first_of(std::string_view("\n\0", 2)));
}

std::string not_executable(fs::file_status file) {
  return fmt::format("is not executable (mode {:o}); try chmod +x", static_cast<unsigned>(file.permissions()));
}

std::string missing_file(const fs::path& file, const fs::path& cwd) {
  const bool needs_build = is_build_output(file.lexically_relative(cwd));
  return fmt::format("there is no file {}{}", file.string(), needs_build ? "; build the plugin first" : "");
}

// NAME in "#!/usr/bin/env NAME". Nothing for any other line, or one that gives env options or variables.
std::optional<std::string> interpreter_through_env(const std::string& first_line) {
  if (!first_line.starts_with("#!")) return std::nullopt;
  std::istringstream words(first_line.substr(2));
  std::string env;
  std::string name;
  words >> env >> name;
  if (name == "-S") words >> name;
  const bool is_plain = !name.empty() && !name.starts_with('-') && name.find_first_of("=/$\"'") == std::string::npos;
  return fs::path(env).filename() == "env" && is_plain ? std::optional(name) : std::nullopt;
}

// The file in a command such as `node dist/index.js`.
std::optional<fs::path> script_of(const Command& command, const fs::path& cwd) {
  if (command.argv.size() < 2 || command.argv[1].starts_with('-')) return std::nullopt;
  const std::string interpreter = fs::path(command.argv.front()).filename().string();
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

std::string explain_exec_error(int error, const fs::path& program, const fs::path& cwd) {
  std::error_code unknown;
  if (!fs::is_directory(cwd, unknown)) return fmt::format("its working directory {} does not exist", cwd.string());
  const fs::file_status file = fs::status(program, unknown);
  if (error == ENOENT && !fs::exists(file)) return missing_file(program, cwd);
  if (error == EACCES && fs::is_directory(file)) return "it is a directory";
  if (error == EACCES && fs::exists(file)) return "it " + not_executable(file);
  if (error != ENOENT && error != ENOEXEC) return std::generic_category().message(error);

  const std::string first_line = first_line_of(program);
  if (first_line.starts_with("\xef\xbb\xbf#!")) return "a byte order mark stands before its #! line";
  if (!first_line.starts_with("#!")) return "it is neither a program for this machine nor a script with a #! line";
  if (first_line.ends_with('\r')) return std::string(kCrLfShebang);
  return fmt::format("the interpreter in its first line ({}) was not found", first_line);
}

std::optional<std::string> find_script_fault(const Command& command, const fs::path& program, const fs::path& cwd) {
  std::error_code unknown;
  if (const auto script = script_of(command, cwd)) {
    // Any other missing script is named well enough by its interpreter.
    if (is_build_output(script->lexically_relative(cwd)) && !fs::exists(*script, unknown) &&
        fs::is_directory(cwd, unknown)) {
      return missing_file(*script, cwd);
    }
  }
  const std::string first_line = first_line_of(program);
  const auto interpreter = interpreter_through_env(first_line);
  if (!interpreter) return std::nullopt;
  // With -S, env itself takes the CR for white space.
  if (first_line.ends_with('\r') && first_line.find(" -S ") == std::string::npos) return std::string(kCrLfShebang);

  // With the ":", an empty last entry is read too. It means the working directory.
  std::istringstream folders(search_path(command.environment) + ":");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (fs::exists(cwd / folder / *interpreter, unknown)) return std::nullopt;
  }
  return fmt::format("the interpreter in its first line ({}) was not found: no {} is on PATH", first_line,
                     *interpreter);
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
