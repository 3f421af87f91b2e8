#include "plugboard/process/shell.hpp"

#include <unistd.h>

namespace plugboard::process {

std::vector<std::string> shell_command(const std::string& line) {
  return {::access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh", "-c", "--", line};
}

}  // namespace plugboard::process
