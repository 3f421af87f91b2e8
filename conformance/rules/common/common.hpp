#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "plugboard/conformance/rule.hpp"

// Rules that several dialects share, written once.
namespace plugboard::conformance::common {

inline constexpr std::string_view kManifestValid = "manifest/valid";
inline constexpr std::string_view kUnknownMethodAnswered = "jsonrpc/unknown-method/answered";

// The dialect's own rules that the shared ones come after.
struct Milestones {
  std::string_view has_spoken;  // The plugin has sent a valid message.
  std::string_view is_open;     // It serves calls.
  std::string_view exits;       // It exits when its host takes leave.
};

using Rules = std::vector<Rule>;
Rules joined(std::initializer_list<Rules> groups);

Rules frame_rules(const Milestones& after);  // For framings with a binary header.
Rules transport_rules(const Milestones& after);
Rules json_rules(const Milestones& after);
Rules jsonrpc_rules(const Milestones& after);
Rules process_rules(const Milestones& after);

}  // namespace plugboard::conformance::common
