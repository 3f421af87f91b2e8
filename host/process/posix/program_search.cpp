#include "plugboard/process/program_name.hpp"
#include "plugboard/process/search_path.hpp"

namespace plugboard::process {

std::string default_search_path() { return "/usr/bin:/bin"; }

char search_path_separator() { return ':'; }

std::string program_name(std::string_view word) { return std::string(word.substr(word.rfind('/') + 1)); }

std::string name_of_python() { return "python3"; }

std::string file_of_program(const std::string& name) { return name; }

}  // namespace plugboard::process
