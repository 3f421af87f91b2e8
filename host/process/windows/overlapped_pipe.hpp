#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/windows/stream_handle.hpp>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {

using OverlappedPipe = boost::asio::windows::basic_stream_handle<EventLoop::executor_type>;

inline bool is_own_pipe(HANDLE handle) {
  ULONG maker = 0;
  return ::GetFileType(handle) == FILE_TYPE_PIPE && ::GetNamedPipeServerProcessId(handle, &maker) &&
         maker == ::GetCurrentProcessId();
}

// Takes the handle if it is an overlapped pipe that belongs to no loop yet. Otherwise the result is not open. It leaves
// an inherited one, since our exit would cancel the writes that its reader has not yet taken.
inline OverlappedPipe try_to_adopt(EventLoop& loop, Descriptor& handle) {
  OverlappedPipe pipe(loop);
  if (!is_own_pipe(handle_of(handle)) || !is_overlapped(handle_of(handle))) return pipe;
  boost::system::error_code error;
  std::ignore = pipe.assign(handle_of(handle), error);
  if (!error) handle.release();
  return pipe;
}

}  // namespace plugboard::process
