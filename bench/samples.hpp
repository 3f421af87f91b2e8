#pragma once

#include <cstddef>
#include <string>

// The params that are sent, each a JSON object. They are the same in every run.
namespace plugboard::bench {

// Of a request that has 200 bytes in all.
std::string small_params();
// One string of source code, in which about one byte in ten starts an escape, and a few are not ASCII.
std::string text_params(std::size_t bytes);
// A list of small records, with numbers, short strings and nesting.
std::string record_params(std::size_t bytes);
std::string params_with_keys(std::size_t count);

std::string echo_request(const std::string& params);

// A script for the mock agent, which answers each prompt with this many updates at next to no cost.
inline constexpr int kUpdatesPerTurn = 10'000;
std::string streaming_script();

}  // namespace plugboard::bench
