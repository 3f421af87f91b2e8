#include "plugboard/process/windows/program_search.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "plugboard/process/program_name.hpp"
#include "plugboard/process/search_path.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {
namespace {

namespace fs = std::filesystem;

// The usual PATHEXT has more, such as .JS, but those are for the programs that open such files.
bool is_program_extension(const std::string& extension) {
  return std::ranges::any_of(std::array{".com", ".exe", ".bat", ".cmd"},
                             [&](const char* known) { return boost::iequals(extension, known); });
}

// An entry may be in quotes, and may then have a semicolon in it.
std::vector<std::string> entries_of(const std::string& list) {
  std::vector<std::string> entries(1);
  bool is_quoted = false;
  for (const char character : list) {
    if (character == '"') {
      is_quoted = !is_quoted;
    } else if (character == ';' && !is_quoted) {
      entries.emplace_back();
    } else {
      entries.back() += character;
    }
  }
  std::erase(entries, "");
  return entries;
}

std::vector<std::string> extensions_to_try(const std::string& name, const Environment& environment) {
  const auto set = environment.find("PATHEXT");
  std::vector<std::string> extensions = entries_of(set == environment.end() ? ".com;.exe;.bat;.cmd" : set->second);
  std::erase_if(extensions, std::not_fn(is_program_extension));
  for (std::string& extension : extensions) boost::to_lower(extension);
  // Beside npx.cmd there is a file npx, which is a script for other systems.
  if (is_program_extension(fs::path(name).extension().string())) extensions.insert(extensions.begin(), "");
  return extensions;
}

// std::filesystem cannot open the aliases through which the Store offers Python.
bool is_file(const fs::path& path) {
  const DWORD attributes = ::GetFileAttributesW(path.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

fs::path with_extension(const fs::path& file, const std::vector<std::string>& extensions) {
  for (const std::string& extension : extensions) {
    if (const fs::path candidate = fs::path(file) += extension; is_file(candidate)) return full_path(candidate);
  }
  return {};
}

}  // namespace

// Unlike cmd.exe, it does not look in the working directory, where anyone may have left a node.exe.
fs::path find_program(const Command& command, const fs::path& cwd) {
  const std::string& name = command.argv.front();
  const std::vector<std::string> extensions = extensions_to_try(name, command.environment);
  if (name.find_first_of("/\\:") != std::string::npos) {
    const fs::path file = full_path(name.starts_with(R"(\\)") ? fs::path(name) : cwd / name);
    const fs::path found = with_extension(file, extensions);
    return found.empty() ? file : found;
  }
  std::vector<std::string> folders = entries_of(search_path(command.environment));
  folders.push_back(own_folder().string());
  for (const std::string& folder : folders) {
    if (fs::path found = with_extension(fs::path(folder) / name, extensions); !found.empty()) return found;
  }
  return {};
}

bool is_batch_file(const fs::path& file) {
  const std::string extension = file.extension().string();
  return boost::iequals(extension, ".bat") || boost::iequals(extension, ".cmd");
}

std::string default_search_path() {
  const std::string windows = variable("SystemRoot").value_or(R"(C:\Windows)");
  return windows + R"(\System32;)" + windows;
}

char search_path_separator() { return ';'; }

std::string program_name(std::string_view word) {
  std::string name(word.substr(word.find_last_of("/\\") + 1));
  const std::size_t dot = name.rfind('.');
  if (dot != std::string::npos && is_program_extension(name.substr(dot))) name.erase(dot);
  return boost::to_lower_copy(name);
}

std::string name_of_python() { return "python"; }

std::string file_of_program(const std::string& name) { return name + ".exe"; }

}  // namespace plugboard::process
