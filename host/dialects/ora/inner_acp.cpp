#include "plugboard/dialects/ora/inner_acp.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/ora/protocol.hpp"

namespace plugboard::dialects::ora {
namespace {

// More than the envelope of an `agent/acp` takes, so that the outer connection refuses nothing that the inner took.
constexpr std::size_t kWrapperBytes = 64;

std::optional<wire::Finding> validate_inner(const wire::Envelope& message,
                                            std::optional<wire::MessageKind> /*framed_as*/) {
  if (auto finding = wire::check_plain_jsonrpc(message)) return finding;
  const bool is_update = message.method.equals(acp::kUpdate);
  if (!is_update && !message.method.equals(acp::kRequestPermission)) return std::nullopt;
  const auto [session, update, options] = message.params.pick("sessionId", "update", "options");
  const bool has_payload = is_update ? update.is_object() : options.is_array();
  if (session.is_string() && has_payload) return std::nullopt;
  return finding_at(message, message.params, wire::findings::kBadParams,
                    fmt::format(R"(the params of {} must have "sessionId" and "{}")", message.method.string(),
                                is_update ? "update" : "options"));
}

}  // namespace

const rpc::Protocol& inner_protocol() {
  static const rpc::Protocol protocol{.framing = wire::Framing::lines,
                                      .max_message_bytes = host_protocol().max_message_bytes - kWrapperBytes,
                                      .json = {.max_depth = host_protocol().json.max_depth - 1, .portable = true},
                                      .validate = validate_inner,
                                      .stray_reply = rpc::Protocol::BadMessage::ends_connection,
                                      .validate_sent = wire::check_plain_jsonrpc};
  return protocol;
}

InnerAcp::InnerAcp(EventLoop& loop, std::shared_ptr<rpc::Connection> outer, rpc::Connection::Handlers handlers,
                   rpc::ConnectionLimits limits)
    : outer_(std::move(outer)),
      inner_(loop, inner_protocol(), *this, "the agent of " + outer_->peer(), std::move(handlers), limits) {}

process::Outbox::Ticket InnerAcp::push(std::string line) {
  line.pop_back();  // The line feed.
  const auto ticket = outer_->queue_notification(kAgentAcp, line);
  return ticket ? *ticket : kNeverSent;
}

std::size_t InnerAcp::queued_bytes() const { return outer_->outbox().queued_bytes() + kWrapperBytes; }

}  // namespace plugboard::dialects::ora
