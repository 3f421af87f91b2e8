#pragma once

#include <optional>
#include <span>
#include <string>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/self.hpp"

// This process's standard streams with no buffer and no event loop, as a simple program uses them.
namespace plugboard::process {

// How many bytes came, which may be 0, as when the time ran out. Nothing at the end of stdin.
std::optional<std::size_t> read_stdin(std::span<char> buffer, std::optional<Duration> limit);
std::string read_all_of_stdin();
// Returns at once if stdout is no pipe, or its reader has gone.
void wait_until_stdout_is_read();
// The other end sees it closed, but its number stays taken.
void close_stream(StandardStream stream);

}  // namespace plugboard::process
