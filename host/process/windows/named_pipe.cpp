#include "plugboard/process/windows/named_pipe.hpp"

#include "plugboard/process/random_id.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {

std::optional<Pipe> make_named_pipe(ChildsEnd childs_end) {
  // A WriteEnd is the buffer of its pipe. With none in the system, the end of a write tells that it has been read.
  const DWORD buffer_bytes = childs_end == ChildsEnd::reading ? 0 : 64 * 1024;
  const bool server_writes = childs_end == ChildsEnd::reading;
  const std::wstring name = widen(R"(\\.\pipe\plugboard-)" + random_id());
  const DWORD direction = server_writes ? PIPE_ACCESS_OUTBOUND : PIPE_ACCESS_INBOUND;
  Descriptor server =
      own_handle(::CreateNamedPipeW(name.c_str(), direction | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                    PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS,
                                    /*nMaxInstances=*/1, buffer_bytes, buffer_bytes, 0, nullptr));
  if (!server) return std::nullopt;

  // Node sets the mode of its stdin, and asks for that of its stdout.
  const DWORD access = server_writes ? GENERIC_READ | FILE_WRITE_ATTRIBUTES : GENERIC_WRITE | FILE_READ_ATTRIBUTES;
  const DWORD flags = childs_end == ChildsEnd::none ? FILE_FLAG_OVERLAPPED : 0;
  Descriptor client = own_handle(::CreateFileW(name.c_str(), access, 0, nullptr, OPEN_EXISTING, flags, nullptr));
  if (!client) return std::nullopt;
  if (server_writes) return Pipe{.read_end = std::move(client), .write_end = std::move(server)};
  return Pipe{.read_end = std::move(server), .write_end = std::move(client)};
}

}  // namespace plugboard::process
