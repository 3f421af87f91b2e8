#include "plugboard/process/scripts.hpp"

#include <cerrno>
#include <fstream>

#include "plugboard/process/shell.hpp"

namespace plugboard::process {

namespace fs = std::filesystem;

std::string script_for(const std::vector<std::string>& command, const fs::path& notes) {
  std::string script = "#!/bin/sh\n";
  if (!notes.empty()) script += "echo \"$@\" >>" + shell_word(notes.string()) + "\n";
  script += "exec";
  for (const std::string& word : command) script += ' ' + shell_word(word);
  return script + '\n';
}

std::string script_of_interpreter() { return "#!/bin/sh\nfor main; do :; done\nexec /bin/sh \"$main\"\n"; }

fs::path write_program(const fs::path& file, const std::string& script) {
  if (!(std::ofstream(file) << script << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  fs::permissions(file, fs::perms::owner_all);
  return file;
}

std::vector<std::string> words_to_start(const fs::path& program) { return {"/bin/sh", program.string()}; }

std::vector<std::string> command_to_sleep(int seconds) { return {"sleep", std::to_string(seconds)}; }

std::vector<std::string> command_to_print(const fs::path& file) { return {"cat", file.string()}; }

}  // namespace plugboard::process
