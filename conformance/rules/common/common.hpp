#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "plugboard/conformance/rule.hpp"

// Rules that several dialects share, written once.
namespace plugboard::conformance::common {

inline constexpr std::string_view kManifestValid = "manifest/valid";
inline constexpr std::string_view kExitsAtEof = "process/exits-at-eof";
inline constexpr std::string_view kUnknownMethodAnswered = "jsonrpc/unknown-method/answered";

// The dialect's own rules that the shared ones come after.
struct Milestones {
  std::string_view has_spoken;                             // The plugin has sent a valid message.
  std::string_view is_open;                                // It serves calls.
  std::string_view exits;                                  // It exits when its host asks it to.
  std::string_view answers_idle = kUnknownMethodAnswered;  // It answers the suite's idle method.
};

using Rules = std::vector<Rule>;
Rules joined(std::initializer_list<Rules> groups);
// Gives them all that clause.
Rules under(std::string_view clause, Rules rules);

// All that are shared, for a framing with a binary header and for one of lines.
Rules rules_for_frames(const Milestones& after);
Rules rules_for_lines(const Milestones& after);

// For a dialect to fit those to its own host.
using Ids = std::initializer_list<std::string_view>;
Rule& find(Rules& rules, std::string_view id);
void leave_out(Rules& rules, Ids ids);
void set_level(Rules& rules, Level level, Ids ids);

// Passes if it exits within the time that its host would wait. `what` is what was just done to it.
Verdict exits_soon_after(Probe& plugin, std::string_view what);

// The parts of the above.
Rules frame_rules(const Milestones& after);
Rule text_mode_rule();
Rules line_rules(const Milestones& after);
Rules transport_rules(const Milestones& after);
Rules json_rules(const Milestones& after);
Rules jsonrpc_rules(const Milestones& after);
Rules id_rules(const Milestones& after);
Rules rules_over_time(const Milestones& after);
Rules process_rules(const Milestones& after);

}  // namespace plugboard::conformance::common
