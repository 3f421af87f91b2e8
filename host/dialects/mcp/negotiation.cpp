#include "plugboard/dialects/mcp/negotiation.hpp"

#include <fmt/format.h>

#include "plugboard/dialects/failures.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::mcp {
namespace {

using wire::JsonView;

bool refuses_version(const Failure& failure) {
  return JsonView(failure.rpc)["code"].integer() == error_codes::kUnsupportedVersion;
}

// The revisions that a modern server names in its answer to the probe. Absent for any other answer.
JsonView revisions_in(const Result<Reply>& answer) {
  if (!answer && !refuses_version(answer.failure())) return {};
  const JsonView list =
      answer ? JsonView(answer->result)["supportedVersions"] : JsonView(answer.failure().rpc)["data"]["supported"];
  return list.is_array() ? list : JsonView();
}

}  // namespace

Negotiation::Negotiation(std::shared_ptr<rpc::Connection> connection, Options options, Handler on_done)
    : connection_(std::move(connection)),
      options_(std::move(options)),
      on_done_(std::move(on_done)),
      silence_(connection_->loop()) {}

void Negotiation::start() {
  if (is_legacy(options_.revision)) return initialize(options_.revision);
  probe();
}

// Silence may be a legacy server, or a slow start. So the probe stays open while `initialize` is tried.
void Negotiation::probe() {
  has_probed_ = true;
  is_modern_server_ = !options_.revision.empty();
  const std::string params = with_meta({}, JsonView(modern_meta(options_.client_capabilities)));
  open_probe_ = connection_->call_with(
      {.is_control = true}, kDiscover, params,
      [self = shared_from_this()](const Result<Reply>& reply) { self->on_probe_answered(reply); });
  if (!open_probe_) return;
  if (is_modern_server_) return connection_->limit(*open_probe_, options_.deadline);
  silence_.start(std::min(options_.probe_timeout, options_.deadline.length / 2),
                 while_alive(weak_from_this(), [](Negotiation& self) { self.initialize(revisions::kLastLegacy); }));
}

void Negotiation::on_probe_answered(const Result<Reply>& reply) {
  open_probe_.reset();
  silence_.cancel();
  probe_answer_ = reply;
  is_modern_server_ |= revisions_in(reply).present() || (!reply && refuses_version(reply.failure()));
  // Once `initialize` is on its way, a server of both eras goes by that.
  const bool awaits_initialize = !offered_.empty() && !initialize_refusal_;
  if (on_done_ && !awaits_initialize) act_on_probe();
}

void Negotiation::act_on_probe() {
  const Result<Reply>& answer = *probe_answer_;
  const JsonView theirs = revisions_in(answer);
  if (answer && has_modern(theirs)) {
    const JsonView capabilities = JsonView(answer->result)["capabilities"];
    if (!capabilities.is_object())
      return finish(failed(failure_codes::kBadHandshake, must_be("capabilities", "an object", capabilities)));
    return finish(Agreement{std::string(revisions::kModern), std::string(capabilities.raw())});
  }
  const bool may_initialize = offered_.empty() && options_.revision.empty() && !connection_->closed();
  if (!is_modern_server_ && may_initialize) return initialize(revisions::kLastLegacy);
  if (const auto legacy = newest_legacy_in(theirs); legacy && may_initialize) return initialize(*legacy);
  if (theirs.present() && !has_modern(theirs)) return finish(no_common_revision(theirs));
  if (initialize_refusal_) return finish(*initialize_refusal_);
  if (!answer) return finish(answer.failure());
  finish(failed(failure_codes::kBadHandshake,
                must_be("supportedVersions", "an array", JsonView(answer->result)["supportedVersions"])));
}

void Negotiation::initialize(std::string_view revision) {
  offered_ = revision;
  connection_->call(kInitialize, initialize_params(revision, options_.client_capabilities), options_.deadline,
                    [self = shared_from_this()](const Result<Reply>& reply) {
                      if (!reply) return self->on_initialize_refused(reply.failure());
                      self->accept_handshake(JsonView(reply->result));
                    });
}

void Negotiation::on_initialize_refused(const Failure& why) {
  // Some refuse an offer in place of naming their own revision.
  const JsonView theirs = JsonView(why.rpc)["data"]["supported"];
  const auto older = newest_legacy_in(theirs);
  if (older && *older < offered_ && options_.revision.empty() && !is_modern_server_) return initialize(*older);

  initialize_refusal_ = why;
  if (probe_answer_) return act_on_probe();
  if (open_probe_ && refuses_version(why)) return connection_->limit(*open_probe_, options_.deadline);
  finish(why);
}

void Negotiation::accept_handshake(JsonView result) {
  const auto [revision, capabilities] = result.pick("protocolVersion", "capabilities");
  if (!revision.is_string())
    return finish(failed(failure_codes::kBadHandshake, must_be("protocolVersion", "a string", revision)));
  if (!is_legacy(revision.string())) return finish(no_common_revision(revision));
  if (!capabilities.is_object())
    return finish(failed(failure_codes::kBadHandshake, must_be("capabilities", "an object", capabilities)));
  if (const auto failure = connection_->notify(kInitialized, "")) return finish(*failure);
  finish(Agreement{revision.string(), std::string(capabilities.raw())});
}

void Negotiation::finish(Result<Agreement> outcome) {
  const Handler on_done = std::exchange(on_done_, nullptr);
  silence_.cancel();
  if (open_probe_) connection_->abandon(*open_probe_, {});
  if (on_done) on_done(std::move(outcome));
}

Failure Negotiation::failed(std::string_view code, std::string_view problem) const {
  return handshake_failure(connection_->peer(), code, problem);
}

Failure Negotiation::no_common_revision(JsonView theirs) const {
  return failed(failure_codes::kWrongVersion,
                fmt::format("it speaks MCP {}, and the host {} to {} with a handshake, and {} without",
                            describe(theirs), revisions::kFirst, revisions::kLastLegacy, revisions::kModern));
}

}  // namespace plugboard::dialects::mcp
