#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "plugboard/process/event_loop.hpp"

// What Asio does not tell of a socket, or where systems differ.
namespace plugboard::process {

using TcpSocket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, EventLoop::executor_type>;

// Bytes that were written to it, and that its peer has not acknowledged. 0 where the system does not tell.
std::size_t unacknowledged_bytes(TcpSocket& socket);

// For a socket whose input has ended. It does not keep the socket alive, and is not called once that is closed.
void when_reset(const std::shared_ptr<TcpSocket>& socket, std::function<void()> on_reset);

// Whether a listener needs SO_REUSEADDR to follow one that has just closed. On Windows that would take a port in use.
bool listener_needs_address_reuse();

}  // namespace plugboard::process
