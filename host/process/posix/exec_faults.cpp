#include "plugboard/process/posix/exec_faults.hpp"

#include <cerrno>
#include <sstream>

#include <fmt/core.h>

#include "plugboard/process/diagnosis.hpp"
#include "plugboard/process/file_start.hpp"
#include "plugboard/process/search_path.hpp"

namespace plugboard::process {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCrLfShebang = "its #! line ends in CR LF; save the file with LF line ends";

// As much of it as the kernel reads.
std::string first_line_of(const fs::path& file) {
  constexpr std::size_t kLongestShebang = 255;
  const std::string start = read_start_of(file, kLongestShebang);
  return start.substr(0, start.find_first_of(std::string_view("\n\0", 2)));
}

std::string not_executable(fs::file_status file) {
  return fmt::format("is not executable (mode {:o}); try chmod +x", static_cast<unsigned>(file.permissions()));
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

}  // namespace

std::string explain_exec_error(int error, const fs::path& program, const fs::path& cwd) {
  std::error_code unknown;
  if (!fs::is_directory(cwd, unknown)) return explain_missing_folder(cwd);
  const fs::file_status file = fs::status(program, unknown);
  if (error == ENOENT && !fs::exists(file)) return explain_missing_file(program, cwd);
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
  if (auto unbuilt = find_unbuilt_script(command, cwd)) return unbuilt;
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

}  // namespace plugboard::process
