#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/conformance/ledger.hpp"
#include "plugboard/conformance/suite.hpp"
#include "plugboard/process/guardian.hpp"
#include "plugboard/rpc/redactor.hpp"
#include "plugboard/transcript/transcript.hpp"

namespace plugboard::conformance {

// A valid message of either side. It lives as long as its probe.
struct Message : wire::Envelope {
  std::string payload;
  std::size_t number = 0;  // Its place in the conversation.

  // The message, with `part` of it marked.
  [[nodiscard]] Evidence evidence(wire::JsonView part = {}) const;
  // For a request of the checker's, or an answer to one.
  [[nodiscard]] Culprit as_culprit() const;
  // "the result ..." or "the error ...".
  [[nodiscard]] std::string describe_answer() const;
  [[nodiscard]] bool is_error(int code) const { return error["code"].integer() == code; }
};

// The part of `bytes` around `offset`.
Evidence excerpt(std::string_view bytes, std::optional<std::size_t> offset);
// The verdict, with the message that a report is to mark if it is a failure.
Verdict about(const Message& message, Verdict verdict);
// Passes if `holds`, and otherwise says how `what` was answered. A gap if the answer blames the machine.
Verdict expect_answer(bool holds, std::string_view what, const Message& reply);

struct Observation {
  wire::Finding finding;
  Evidence evidence;
  std::shared_ptr<const transcript::Transcript> seen_in = {};  // If in a further process of the conversation.
  std::vector<std::string> log = {};                           // The lines of stderr that explain it.
  std::optional<Culprit> about = {};                           // As in a Verdict.
};

Verdict failure_from(const wire::Finding& finding, const Evidence& evidence);
Verdict failure_from(const Observation& observation);
// For text that the plugin wrote, never for a message of the checker's.
Signs signs_in(std::string_view text);

// Thrown when a conversation cannot go on, so that a rule reads as a straight line.
struct Interrupted {
  Verdict verdict;
  std::optional<wire::Finding> finding = {};  // If that was the cause.
};

// What all probes of one run share.
struct RunContext {
  const Target& target;
  const Suite& suite;
  const CheckOptions& options;
  std::shared_ptr<const process::Guardian> guardian;
  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
  std::string_view rule = {};  // In a copy that is for the conversation of one rule.
};

// A program under test, for the length of one conversation, and what has been found wrong with it.
class Subject {
 public:
  explicit Subject(const RunContext& run_context);
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  virtual ~Subject();

  [[nodiscard]] const RunContext& run_context() const { return run_context_; }
  [[nodiscard]] const Target& target() const { return run_context_.target; }
  [[nodiscard]] const CheckOptions& options() const { return run_context_.options; }
  [[nodiscard]] Ledger& ledger() const { return *run_context_.ledger; }
  // Says that a watching rule's `occasion` has come up.
  void saw(std::string_view occasion) const { ledger().note(occasion); }
  // Ends the conversation as blocked if that rule, which must be in `informed_by` or before `after`, has failed.
  void require(std::string_view rule) const;
  // An empty folder that is removed with the probe.
  const std::filesystem::path& scratch();
  // Makes a file there, and returns its path.
  std::string write_file(const std::string& relative, std::string_view content);
  // The same for a script of process/scripts.hpp. The path may have gained an extension.
  std::string write_program(const std::string& relative, const std::string& script);
  // How long a host waits for an exit before it takes the next step.
  [[nodiscard]] Duration exit_patience() const;

  // From here on the checker does what a host would not. What the plugin then gets wrong counts against the rule
  // that is running, not against the rules that watch normal use.
  void provoke() { provoked_ = true; }
  [[nodiscard]] bool is_provoked() const { return provoked_; }
  // Records a finding about `message` that does not end the conversation.
  void observe(wire::Finding finding, const Message& message, wire::JsonView part = {});
  // Of each kind it keeps the first, or the first that has a log.
  void record(Observation observation);
  [[nodiscard]] const std::vector<Observation>& normal_findings() const { return normal_findings_; }
  [[nodiscard]] const std::vector<Observation>& provoked_findings() const { return provoked_findings_; }
  void discard_provoked_findings() { provoked_findings_.clear(); }

  // Whether the rule's own part has yet to begin. A rule that fails before that is tried again alone.
  [[nodiscard]] virtual bool is_opening() const = 0;
  // The conversation so far.
  virtual transcript::Transcript transcript() = 0;
  // Without the credentials that the environment, the manifest and the conversation have shown.
  [[nodiscard]] Verdict redacted(Verdict verdict) const;
  [[nodiscard]] Observation redacted(Observation observation) const;

 protected:
  [[nodiscard]] rpc::Redactor& redactor() { return redactor_; }
  [[nodiscard]] const rpc::Redactor& redactor() const { return redactor_; }
  // Hands an entry that has been redacted to the options' `on_traffic`.
  void trace(const transcript::Entry& entry);

 private:
  const RunContext& run_context_;
  std::filesystem::path scratch_;
  rpc::Redactor redactor_;
  std::vector<Observation> normal_findings_;
  std::vector<Observation> provoked_findings_;
  std::size_t number_in_trace_ = 0;
  bool provoked_ = false;
};

}  // namespace plugboard::conformance
