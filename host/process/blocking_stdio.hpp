#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/self.hpp"

// This process's standard streams with no buffer and no event loop, as a simple program uses them.
namespace plugboard::process {

// How many bytes came, which is 0 if the time ran out. Nothing at the end of stdin.
std::optional<std::size_t> read_stdin(std::span<char> buffer, std::optional<Duration> limit);
void write_to(StandardStream stream, std::string_view bytes);
// Returns at once if stdout is no pipe, or its reader has gone.
void wait_until_stdout_is_read();
// The other end sees it closed, but its number stays taken.
void close_stream(StandardStream stream);

}  // namespace plugboard::process
