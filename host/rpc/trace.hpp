#pragma once

#include <string>
#include <string_view>

#include "plugboard/rpc/traffic.hpp"

namespace plugboard::rpc {

// What --trace prints for an entry: its time, who wrote it, and its text, which cannot steer a terminal.
std::string trace_lines(const Traffic& entry, std::string_view writer);

}  // namespace plugboard::rpc
