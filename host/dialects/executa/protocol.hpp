#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plugboard/dialects/reverse_calls.hpp"
#include "plugboard/rpc/protocol.hpp"

namespace plugboard::dialects::executa {

inline constexpr std::string_view kProtocolVersion = "2.0";
inline constexpr std::string_view kInitialize = "initialize";
inline constexpr std::string_view kDescribe = "describe";
inline constexpr std::string_view kHealth = "health";
inline constexpr std::string_view kInvoke = "invoke";
// The member of a response that names the file which holds the real one.
inline constexpr std::string_view kFilePointer = "__file_transport";

// As a host reads it: a response may be a file pointer.
const rpc::Protocol& protocol();
rpc::Protocol plugin_protocol();

std::string initialize_params(bool offers_sampling);

// What a plugin names in its handshake to make this reverse call. Empty for a family whose key is not documented.
std::string_view capability_for(std::string_view method);
// The documented answer to a reverse call that nobody serves. `negotiated` is false for a v1 plugin.
ReverseAnswer refusal_of(std::string_view method, bool negotiated);

}  // namespace plugboard::dialects::executa
