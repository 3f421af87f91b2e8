#include "plugboard/process/temporary_file.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include "plugboard/process/descriptor.hpp"

namespace plugboard::process {

std::filesystem::path write_temporary_file(const std::filesystem::path& folder, const std::string& prefix,
                                           const std::string& suffix, std::string_view bytes) {
  std::string name = std::filesystem::absolute(folder / (prefix + "XXXXXX" + suffix));
  const Descriptor file(::mkostemps(name.data(), static_cast<int>(suffix.size()), O_CLOEXEC));
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot create a file in " + folder.string());
  if (write_all(file.get(), bytes)) return name;
  const int error = errno;
  ::unlink(name.c_str());
  throw std::system_error(error, std::generic_category(), "cannot write " + name);
}

}  // namespace plugboard::process
