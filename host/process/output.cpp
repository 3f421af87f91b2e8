#include "plugboard/process/output.hpp"

#include <cerrno>
#include <system_error>

#include "plugboard/process/self.hpp"

namespace plugboard::process {

void print(std::string_view text) {
  if (!write_all(static_cast<int>(StandardStream::output), text))
    throw OutputError("cannot write to stdout: " + std::generic_category().message(errno));
}

void print_aside(std::string_view text) { write_all(static_cast<int>(StandardStream::error), text); }

}  // namespace plugboard::process
