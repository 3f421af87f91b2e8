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

std::string_view content_of(const Draft& draft) {
  return std::string_view(draft.payload).substr(draft.payload.size() - 1 - draft.content_bytes, draft.content_bytes);
}

// Of most drafts only the content needs a scan.
bool is_sound_request(const Draft& draft, wire::JsonRules rules) {
  --rules.max_depth;  // The envelope is one level.
  return draft.own_id_bytes > 0 && (draft.content_bytes == 0 || !wire::scan(content_of(draft), rules));
}

// Tells what the peer would find.
std::optional<wire::Finding> read_whole(const Draft& draft, wire::JsonRules rules, wire::Envelope& envelope) {
  const std::string_view content = content_of(draft);
  if (auto finding = wire::parse_envelope(draft.payload, rules, envelope)) return finding;
  // Text such as `{},"method":"other"` would make a valid message, but not the one that was meant.
  if (content_of(envelope).raw().size() == wire::JsonView(content).raw().size()) return std::nullopt;
  return wire::scan(content);
}

}  // namespace

Result<Outgoing> prepare(const Protocol& protocol, Draft&& draft, bool looks_for_secrets) {
  const wire::MessageKind kind = draft.kind;
  const bool is_sound = is_sound_request(draft, protocol.json);
  wire::Envelope envelope =
      is_sound ? wire::slice_own_request(draft.payload, draft.own_id_bytes, draft.content_bytes) : wire::Envelope();
  auto finding = is_sound ? std::nullopt : read_whole(draft, protocol.json, envelope);
  const Protocol::Validator validate = protocol.validate_sent ? protocol.validate_sent : protocol.validate;
  if (!finding) finding = validate(envelope, kind);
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
