#include "plugboard/process/scripts.hpp"

#include <cerrno>
#include <fstream>

#include "plugboard/process/program_name.hpp"
#include "plugboard/process/windows/command_line.hpp"
#include "plugboard/process/windows/stand_in.hpp"

namespace plugboard::process {

namespace fs = std::filesystem;

// A command line, and then perhaps the file for the notes.
std::string script_for(const std::vector<std::string>& command, const fs::path& notes) {
  return make_command_line(command.front(), command, {}).line + '\n' + notes.string() + '\n';
}

std::string script_of_interpreter() { return ""; }

fs::path write_program(const fs::path& file, const std::string& script) {
  fs::path program = fs::path(file).make_preferred() += ".exe";
  fs::copy_file(own_program("plugboard-mock"), program);
  if (!(std::ofstream(script_beside(program), std::ios::binary) << script << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + script_beside(program).string());
  return program;
}

std::vector<std::string> words_to_start(const fs::path& program) { return {program.string()}; }

// timeout.exe refuses to run with no console.
std::vector<std::string> command_to_sleep(int seconds) {
  return {"ping", "-n", std::to_string(seconds + 1), "127.0.0.1"};
}

std::vector<std::string> command_to_print(const fs::path& file) {
  return {"cmd", "/c", "type", fs::path(file).make_preferred().string()};
}

}  // namespace plugboard::process
