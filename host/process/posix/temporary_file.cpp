#include "plugboard/process/temporary_file.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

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

std::filesystem::path make_temporary_folder(const std::string& prefix) {
  std::string name = std::filesystem::canonical(std::filesystem::temp_directory_path()) / (prefix + "XXXXXX");
  if (!::mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), "cannot create " + name);
  return name;
}

std::optional<Descriptor> create_private_file(const std::filesystem::path& file) {
  Descriptor created(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (created) return created;
  if (errno == EEXIST) return std::nullopt;
  throw std::system_error(errno, std::generic_category(), "cannot create " + file.string());
}

}  // namespace plugboard::process
