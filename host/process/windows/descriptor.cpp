#include "plugboard/process/descriptor.hpp"

#include "plugboard/process/windows/blocking_io.hpp"
#include "plugboard/process/windows/named_pipe.hpp"

namespace plugboard::process {

Descriptor::~Descriptor() {
  // One is often closed between a failure and the look at its cause.
  const DWORD error = ::GetLastError();
  if (fd_ >= 0) ::CloseHandle(handle_of(fd_));
  ::SetLastError(error);
}

bool write_all(int fd, std::string_view bytes) {
  if (write_blocking(handle_of(fd), bytes)) return true;
  set_errno_from();
  return false;
}

std::optional<Pipe> make_pipe() {
  auto pipe = make_named_pipe(ChildsEnd::none);
  if (!pipe) set_errno_from();
  return pipe;
}

}  // namespace plugboard::process
