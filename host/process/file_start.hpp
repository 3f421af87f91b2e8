#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace plugboard::process {

// Up to `bytes` of it. Empty if it cannot be read. It never waits, as a stream would for a FIFO.
std::string read_start_of(const std::filesystem::path& file, std::size_t bytes);

}  // namespace plugboard::process
