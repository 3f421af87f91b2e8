#include "plugboard/process/relatives.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace plugboard::process {

int start_sleeping_child(unsigned seconds) {
  if (const int child = ::fork(); child != 0) return child;
  ::sleep(seconds);
  ::_exit(0);
}

// A name in the abstract socket namespace leaves no file behind.
bool claim_among_siblings(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  (name + "-" + std::to_string(::getppid())).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return ::bind(::socket(AF_UNIX, SOCK_STREAM, 0), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace plugboard::process
