#include "plugboard/process/file_start.hpp"

#include <algorithm>

#include <fcntl.h>
#include <unistd.h>

#include "plugboard/process/descriptor.hpp"

namespace plugboard::process {

std::string read_start_of(const std::filesystem::path& file, std::size_t bytes) {
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  std::string start(bytes, '\0');
  // Unlike read, this takes nothing out of a pipe or a terminal.
  const ssize_t count = ::pread(opened.get(), start.data(), start.size(), 0);
  start.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return start;
}

}  // namespace plugboard::process
