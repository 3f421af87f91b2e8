#pragma once

#include <cstddef>
#include <string_view>

#include "plugboard/rpc/protocol.hpp"

namespace plugboard::dialects::webcodex {

inline constexpr std::string_view kProtocolVersion = "webcodex-plugin-v1";
inline constexpr std::string_view kInitialize = "initialize";
inline constexpr std::string_view kListTools = "tools/list";
inline constexpr std::string_view kCallTool = "tools/call";

const rpc::Protocol& host_protocol();
const rpc::Protocol& plugin_protocol();

// The params of initialize, and also its result.
std::string greeting(std::string_view version = kProtocolVersion);

namespace findings {
inline constexpr std::string_view kNotAResponse = "jsonrpc/only-responses";
inline constexpr std::string_view kErrorMessageSize = "jsonrpc/response/error-message-size";
}  // namespace findings

}  // namespace plugboard::dialects::webcodex
