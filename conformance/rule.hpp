#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace plugboard::conformance {

class Probe;
class HostProbe;
class ClientProbe;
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

struct Verdict {
  Status status = Status::pass;
  std::string message = {};
  std::optional<Evidence> evidence = {};
  const Rule* blocked_by = nullptr;
  bool is_gap = false;  // A skip that leaves something untested which does apply.
};

Verdict pass();
Verdict fail(std::string message, std::optional<Evidence> evidence = std::nullopt);
Verdict skip(std::string reason);
// A skip that the verdict line must own up to.
Verdict gap(std::string reason);
// Passes if `holds`.
Verdict expect(bool holds, std::string otherwise);

// What must be given or allowed for a rule to run.
enum class Needs { nothing, manifest, exercise, calls, calls_or_exercise, made_up_calls };

// A conversation with a plugin, a host or an ACP client.
using Check = std::variant<std::monostate, Verdict (*)(Probe&), Verdict (*)(HostProbe&), Verdict (*)(ClientProbe&)>;

// One way to be wrong. There are two kinds:
// - A rule with a `check` has a conversation of its own, with a fresh process.
// - A rule without one watches all conversations, and fails if any gives a finding whose code is the rule's id.
struct Rule {
  std::string_view id;
  Level level;
  std::string_view clause = {};  // A heading on the dialect's page of the manual.
  std::string_view requirement;
  std::string_view cause;  // The likely one.
  std::string_view fix;
  std::string_view broken_by;  // The mock's fault that a test proves to fail this rule.
  // The rule that must pass before this one can run, or, for a watching rule, before silence counts as a pass.
  std::string_view after = {};
  Check check = {};
  Needs needs = Needs::nothing;
  std::string_view follows_from = {};  // If that rule fails too, the cause is the same, and is reported there.

  [[nodiscard]] bool only_watches() const { return check.index() == 0; }
};

}  // namespace plugboard::conformance
