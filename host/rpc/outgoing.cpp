#include "plugboard/rpc/outgoing.hpp"

#include <fmt/core.h>

#include "plugboard/rpc/secret_members.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/own_request.hpp"

namespace plugboard::rpc {
namespace {

wire::JsonView content_of(const wire::Envelope& message) {
  if (message.params.present()) return message.params;
  return message.result.present() ? message.result : message.error;
}

// Of most drafts only the content needs a scan. The whole gets one if that fails, to tell what the peer would find.
std::optional<wire::Finding> read_draft(const Draft& draft, wire::JsonRules rules, wire::Envelope& envelope) {
  const std::string_view payload = draft.payload;
  const std::string_view content = payload.substr(payload.size() - 1 - draft.content_bytes, draft.content_bytes);
  wire::JsonRules for_content = rules;
  --for_content.max_depth;
  if (draft.own_id_bytes > 0 && (content.empty() || !wire::scan(content, for_content))) {
    envelope = wire::slice_own_request(payload, draft.own_id_bytes, draft.content_bytes);
    return std::nullopt;
  }
  if (auto finding = wire::parse_envelope(payload, rules, envelope)) return finding;
  // Text such as `{},"method":"other"` would make a valid message, but not the one that was meant.
  return content_of(envelope).raw().size() == wire::JsonView(content).raw().size() ? std::nullopt : wire::scan(content);
}

}  // namespace

Result<Outgoing> prepare(const Protocol& protocol, Draft&& draft, bool looks_for_secrets) {
  const wire::MessageKind kind = draft.kind;
  wire::Envelope envelope;
  auto finding = read_draft(draft, protocol.json, envelope);
  if (!finding) finding = (protocol.validate_sent ? protocol.validate_sent : protocol.validate)(envelope, kind);
  if (finding)
    return invalid_request(fmt::format("the dialect cannot carry this {}: {}", to_string(kind), finding->message));

  std::vector<std::string> secrets;
  if (looks_for_secrets) {
    for (const wire::JsonView secret : find_evident_secrets(content_of(envelope))) secrets.emplace_back(secret.raw());
  }
  if (!has_header(protocol.framing)) wire::make_compact(draft.payload);
  return Outgoing{wire::encode_frame(protocol.framing, kind, std::move(draft.payload)), std::move(secrets)};
}

}  // namespace plugboard::rpc
