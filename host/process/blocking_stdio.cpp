#include "plugboard/process/blocking_stdio.hpp"

#include <array>

namespace plugboard::process {

std::string read_all_of_stdin() {
  std::string text;
  std::array<char, 16 * 1024> buffer;
  while (const auto count = read_stdin(buffer, std::nullopt)) text.append(buffer.data(), *count);
  return text;
}

}  // namespace plugboard::process
