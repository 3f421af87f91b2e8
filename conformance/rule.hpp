#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "plugboard/conformance/signs.hpp"

namespace plugboard::transcript {
struct Transcript;
}

namespace plugboard::conformance {

class Probe;
class HostProbe;
class ClientProbe;
class McpClientProbe;
struct Rule;

// MUST is what a host needs in normal use. How a plugin takes a host's mistakes is SHOULD, or only information.
enum class Level { must, should, info };
std::string_view to_string(Level level);

enum class Status {
  pass,
  fail,
  skip,     // It does not apply, or is not allowed.
  blocked,  // An earlier failure prevents it.
};
std::string_view to_string(Status status);

// Bytes that a plugin wrote, and where in them the fault is.
struct Evidence {
  std::string bytes;
  std::optional<std::size_t> offset = {};
};

// The entry that a report marks for a failure with no evidence, such as a request that got no answer.
struct Culprit {
  enum class Kind { request, answer, line_of_host, line_of_plugin };
  Kind kind;
  std::string key;  // A message's pairing key, or a line without its end.
};

// How a conversation came to an end that the checker did not choose.
enum class Ending { none, exit, crash, exception_then_exit, silence, exception_then_silence, unread_input };

// What must be given or allowed for a rule to run.
enum class Needs {
  nothing,
  manifest,
  exercise,
  calls,
  calls_or_exercise,
  made_up_calls,
  idle_time,       // It runs beside the others, from as early as it can.
  generated_moves  // It runs last.
};

struct Verdict {
  Status status = Status::pass;
  std::string message = {};
  std::optional<Evidence> evidence = {};
  const Rule* blocked_by = nullptr;
  bool is_gap = false;  // A skip that leaves something untested which does apply.
  Ending ending = Ending::none;
  std::vector<std::string> log = {};  // The last lines of stderr, where they may explain a failure.
  bool has_workaround = false;        // The rules that come after this one can be tried in spite of its failure.
  Signs signs = {};
  Needs unmet_need = Needs::nothing;  // Of a skip, if that is its reason.
  std::optional<Culprit> about = {};
  std::shared_ptr<const transcript::Transcript> seen_in = {};  // If in a further process of the conversation.

  [[nodiscard]] bool has_evidence() const { return evidence && !evidence->bytes.empty(); }
  [[nodiscard]] bool has_exited() const {
    return ending == Ending::exit || ending == Ending::crash || ending == Ending::exception_then_exit;
  }
  [[nodiscard]] bool has_thrown() const {
    return ending == Ending::exception_then_exit || ending == Ending::exception_then_silence;
  }
};

Verdict pass();
Verdict fail(std::string message, std::optional<Evidence> evidence = std::nullopt, Signs signs = {});
Verdict skip(std::string reason);
inline Verdict skip_without_signals() { return skip("it needs SIGTERM, and this system has no signals"); }
// A skip that the verdict line must own up to.
Verdict gap(std::string reason);
// Passes if `holds`.
Verdict expect(bool holds, std::string otherwise);

// A conversation with a plugin, a host, an ACP client or an MCP client.
using Check = std::variant<std::monostate, Verdict (*)(Probe&), Verdict (*)(HostProbe&), Verdict (*)(ClientProbe&),
                           Verdict (*)(McpClientProbe&)>;

// One of a rule's causes, and what shows it.
struct Cause {
  std::string_view sign;  // One of the verdict's `signs`, which a failure of this rule has only if this is the cause.
  std::string_view text;
  std::string_view broken_by;  // The mock's fault that a test proves to be given this cause.
  std::string_view fix = {};   // If not the rule's own.
};

// The revisions of a protocol from one to another, which compare as text. An empty end is open.
struct Revisions {
  std::string_view since = {};
  std::string_view until = {};

  [[nodiscard]] bool has(std::string_view revision) const {
    return revision >= since && (until.empty() || revision <= until);
  }
  // Such as "2025-06-18 and later". Empty for all.
  [[nodiscard]] std::string describe() const;
};

// One way to be wrong. There are two kinds:
// - A rule with a `check` has a conversation of its own, with a fresh process.
// - A rule without one watches all conversations, and fails if any gives a finding whose code is the rule's id.
struct Rule {
  std::string_view id;
  Level level;
  std::string_view clause = {};  // A heading on the dialect's page of the manual.
  std::string_view requirement;
  std::string_view cause = {};        // Only one that any failure of the rule proves.
  std::string_view usual_cause = {};  // A guess, for `explain`. No report gives it.
  std::string_view fix;               // It holds whatever the cause.
  std::string_view broken_by;         // The mock's fault that a test proves to fail this rule.
  // The rule that must pass before this one can run, or, for a watching rule, before silence counts as a pass.
  std::string_view after = {};
  Check check = {};
  Needs needs = Needs::nothing;
  // If one of these fails too, the cause is the same, and is reported there.
  std::vector<std::string_view> follows_from = {};
  // These run first, as the conversation uses what they find out. Their failure does not block it.
  std::vector<std::string_view> informed_by = {};
  // What a watching rule must have seen for its silence to be a pass, such as "reverse call": see Subject::saw.
  std::string_view occasion = {};
  std::vector<Cause> causes = {};  // These go before `cause`, and before those in causes.hpp.
  bool goes_first = false;         // Its failure changes how the others are held, so it runs before those that it can.

  // For a dialect that has revisions.
  Revisions revisions = {};
  std::string_view must_since = {};  // In earlier ones it is a `should`.
  bool in_each_revision = false;     // Its conversation is also held in each other one that the plugin speaks.

  [[nodiscard]] bool only_watches() const { return check.index() == 0; }
};

}  // namespace plugboard::conformance
