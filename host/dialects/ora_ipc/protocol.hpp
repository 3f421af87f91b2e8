#pragma once

#include <cstddef>
#include <string_view>

#include "plugboard/rpc/protocol.hpp"

namespace plugboard::dialects::ora_ipc {

inline constexpr std::size_t kMaxPayloadBytes = 8 * 1024 * 1024;
inline constexpr int kMaxDepth = 64;
inline constexpr std::size_t kMaxIdBytes = 128;
inline constexpr std::size_t kMaxMethodBytes = 256;

// They differ only in the prefix of their request ids.
const rpc::Protocol& host_protocol();
const rpc::Protocol& plugin_protocol();

namespace findings {
inline constexpr std::string_view kShapeMismatch = "framing/type-matches-message";
}

}  // namespace plugboard::dialects::ora_ipc
