#pragma once

#include <vector>

#include "plugboard/conformance/subject.hpp"

namespace plugboard::conformance::client {

namespace findings {
inline constexpr std::string_view kBadMessage = "client/messages/valid";
inline constexpr std::string_view kShape = "client/messages/shape";
inline constexpr std::string_view kCustomMember = "client/messages/data-in-meta";
inline constexpr std::string_view kRelativePath = "client/paths/absolute";
inline constexpr std::string_view kTooEarly = "client/initialize/comes-first";
inline constexpr std::string_view kNoInfo = "client/initialize/client-info";
inline constexpr std::string_view kUnknownSession = "client/session/comes-before-prompt";
inline constexpr std::string_view kUnasked = "client/responses/one-for-each-request";
inline constexpr std::string_view kNotOffered = "client/permission/offered-option";
}  // namespace findings

// Holds a message of the client's against ACP's shapes, and against what each side has said before.
void audit(Subject& client, const Message& message, const std::vector<const Message*>& from_client,
           const std::vector<const Message*>& from_agent);

}  // namespace plugboard::conformance::client
