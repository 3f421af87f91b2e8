#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/windows/stream_handle.hpp>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {

using OverlappedPipe = boost::asio::windows::basic_stream_handle<EventLoop::executor_type>;

// Takes the handle if it is an overlapped pipe that belongs to no loop yet. Otherwise the result is not open.
inline OverlappedPipe try_to_adopt(EventLoop& loop, Descriptor& handle) {
  OverlappedPipe pipe(loop);
  if (::GetFileType(handle_of(handle)) != FILE_TYPE_PIPE || !is_overlapped(handle_of(handle))) return pipe;
  boost::system::error_code error;
  std::ignore = pipe.assign(handle_of(handle), error);
  if (!error) handle.release();
  return pipe;
}

}  // namespace plugboard::process
