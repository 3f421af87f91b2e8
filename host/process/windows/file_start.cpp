#include "plugboard/process/file_start.hpp"

#include "plugboard/process/windows/blocking_io.hpp"

namespace plugboard::process {

std::string read_start_of(const std::filesystem::path& file, std::size_t bytes) {
  const Descriptor opened =
      own_handle(::CreateFileW(file.c_str(), GENERIC_READ, kShareAll, nullptr, OPEN_EXISTING, 0, nullptr));
  return ::GetFileType(handle_of(opened)) == FILE_TYPE_DISK ? read_blocking(handle_of(opened), bytes) : "";
}

}  // namespace plugboard::process
