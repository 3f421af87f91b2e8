#include "plugboard/conformance/subject.hpp"

#include <algorithm>
#include <atomic>
#include <fstream>

#include <fmt/core.h>

#include "plugboard/conformance/machine.hpp"
#include "plugboard/conformance/scratch.hpp"
#include "plugboard/process/scripts.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/utf8.hpp"

namespace plugboard::conformance {

namespace fs = std::filesystem;

Evidence excerpt(std::string_view bytes, std::optional<std::size_t> offset) {
  constexpr std::size_t kContext = 200;
  std::size_t start = offset.value_or(0) - std::min(offset.value_or(0), kContext);
  while (start > 0 && wire::continues_character(bytes[start])) --start;
  return {std::string(bytes.substr(start, 2 * kContext)), offset ? std::optional(*offset - start) : std::nullopt};
}

Evidence Message::evidence(wire::JsonView part) const {
  // A reply may have come in a file, and `part` is then none of the message.
  const char* const start = part.raw().data();
  const bool is_inside =
      std::less_equal()(payload.data(), start) && std::less()(start, payload.data() + payload.size());
  return excerpt(payload, is_inside ? std::optional<std::size_t>(start - payload.data()) : std::nullopt);
}

Culprit Message::as_culprit() const {
  const bool is_request = transcript::innermost(*this).kind() == wire::MessageKind::request;
  return {is_request ? Culprit::Kind::request : Culprit::Kind::answer, transcript::pairing_key(*this)};
}

std::string Message::describe_answer() const {
  if (error.present()) return "the error " + wire::printable(error.raw(), 1000);
  return "the result " + wire::printable(result.raw_or("in a file"), 200);
}

Verdict about(const Message& message, Verdict verdict) {
  verdict.about = message.as_culprit();
  return verdict;
}

Verdict expect_answer(bool holds, std::string_view what, const Message& reply) {
  if (holds) return pass();
  const std::string_view error = reply.error.raw_or(reply.result["error"].raw());
  if (const auto lack = machine_trouble(error))
    return gap(fmt::format("it needs {}: {}", *lack, wire::printable(reply.error["message"].raw_or(error), 200)));
  Verdict verdict = about(reply, fail(fmt::format("it answered {} with {}", what, reply.describe_answer())));
  if (reply.is_error(wire::error_codes::kMethodNotFound)) verdict.signs.insert(signs::kMethodNotFound);
  return verdict;
}

Verdict failure_from(const wire::Finding& finding, const Evidence& evidence) {
  Verdict verdict = fail(rpc::describe(finding), evidence, signs_in(evidence.bytes));
  verdict.signs.insert(finding.detail);
  return verdict;
}

Verdict failure_from(const Observation& observation) {
  Verdict verdict = failure_from(observation.finding, observation.evidence);
  verdict.log = observation.log;
  verdict.about = observation.about;
  verdict.seen_in = observation.seen_in;
  return verdict;
}

Signs signs_in(std::string_view text) {
  Signs found;
  if (text.find("NotCapable") != std::string_view::npos) found.insert(signs::kDenoPermission);
  if (text.find("codec can't decode") != std::string_view::npos) found.insert(signs::kDecodeError);
  // Python keeps a byte that it cannot decode as half a surrogate pair, and fails only when it encodes that.
  if (text.find("surrogates not allowed") != std::string_view::npos) found.insert(signs::kDecodeError);
  if (text.find("'charmap' codec can't encode") != std::string_view::npos) found.insert(signs::kCodePageError);
  if (text.find("Content-Length") != std::string_view::npos) found.insert(signs::kLengthHeader);
  return found;
}

Subject::Subject(const RunContext& run_context) : run_context_(run_context) {
  redactor_.learn_from(process::own_environment());
  redactor_.learn_from(run_context.target.manifest.environment);
  redactor_.learn_from_command(run_context.target.manifest.command);
  for (const auto& [name, value] : run_context.options.credentials) {
    const std::string json = wire::json_string(value);
    redactor_.learn(wire::JsonView(json));
  }
}

Subject::~Subject() {
  if (!scratch_.empty()) remove_scratch_folder(scratch_);
}

void Subject::require(std::string_view rule) const {
  if (ledger().has(rule)) throw Interrupted{fail(fmt::format("it needs {} to pass", rule)), wire::Finding{rule, ""}};
}

const fs::path& Subject::scratch() {
  if (scratch_.empty()) scratch_ = make_scratch_folder();
  return scratch_;
}

std::string Subject::write_file(const std::string& relative, std::string_view content) {
  const fs::path file = scratch() / fs::path(relative).make_preferred();
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << content << std::flush))
    throw CannotRun("cannot write " + file.string());
  return file.string();
}

std::string Subject::write_program(const std::string& relative, const std::string& script) {
  try {
    fs::create_directories((scratch() / relative).parent_path());
    return process::write_program(scratch() / relative, script).string();
  } catch (const std::system_error& error) {
    throw CannotRun(error.what());
  }
}

Duration Subject::exit_patience() const { return std::min(options().timeout, run_context_.suite.traits.exit_patience); }

void Subject::observe(wire::Finding finding, const Message& message, wire::JsonView part) {
  record({std::move(finding), message.evidence(part)});
}

void Subject::record(Observation observation) {
  auto& findings = provoked_ ? provoked_findings_ : normal_findings_;
  const auto is_same_kind = [&](const Observation& earlier) {
    return earlier.finding.code == observation.finding.code;
  };
  const auto earlier = std::ranges::find_if(findings, is_same_kind);
  if (earlier == findings.end()) {
    findings.push_back(std::move(observation));
  } else if (earlier->log.empty() && !observation.log.empty()) {
    *earlier = std::move(observation);
  }
}

void Subject::trace(const transcript::Entry& entry) {
  static std::atomic<std::size_t> traced_conversations = 0;
  if (!options().on_traffic) return;
  if (number_in_trace_ == 0) number_in_trace_ = ++traced_conversations;
  const std::string_view writers[] = {run_context_.suite.asker, run_context_.suite.answerer, "stderr"};  // By Side.
  options().on_traffic({number_in_trace_, run_context_.rule, writers[static_cast<std::size_t>(entry.from)], entry});
}

Verdict Subject::redacted(Verdict verdict) const {
  verdict.message = redactor_.text(verdict.message);
  for (std::string& line : verdict.log) line = redactor_.excerpt(line);
  if (!verdict.evidence) return verdict;
  const std::string bytes = verdict.evidence->bytes;
  verdict.evidence->bytes = redactor_.excerpt(bytes);
  if (auto& mark = verdict.evidence->offset)
    mark = std::min(verdict.evidence->bytes.size(), redactor_.excerpt(bytes.substr(0, *mark)).size());
  return verdict;
}

Observation Subject::redacted(Observation observation) const {
  Verdict shown = fail(observation.finding.message, observation.evidence);
  shown.log = observation.log;
  Verdict hidden = redacted(std::move(shown));
  observation.finding.message = std::move(hidden.message);
  observation.evidence = std::move(*hidden.evidence);
  observation.log = std::move(hidden.log);
  return observation;
}

}  // namespace plugboard::conformance
