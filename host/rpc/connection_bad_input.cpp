#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "plugboard/rpc/connection.hpp"
#include "plugboard/wire/text.hpp"

// What becomes of an invalid message, and of a reply to no open call.
namespace plugboard::rpc {

using wire::MessageKind;

namespace {

constexpr std::string_view kIdKey = R"("id")";

bool looks_like_reply(std::string_view line) {
  const auto has = [line](std::string_view word) { return line.find(word) != std::string_view::npos; };
  return has("jsonrpc") && !has(R"("method")") && (has("result") || has("error"));
}

// The number after the "id" at `key`, in a line that need not be JSON. `key` may be npos.
std::optional<Connection::CallId> id_after_key(std::string_view line, std::size_t key) {
  if (key == std::string_view::npos) return std::nullopt;
  const std::size_t digits = line.find_first_not_of(" :\"", key + kIdKey.size());
  if (digits == std::string_view::npos) return std::nullopt;
  Connection::CallId id = 0;
  if (std::from_chars(&line[digits], line.data() + line.size(), id).ec != std::errc()) return std::nullopt;
  return id;
}

}  // namespace

void Connection::receive_invalid(const wire::Frame& frame, const wire::Envelope& partial,
                                 const wire::Finding& finding) {
  if (partial.whole.is_array() && handlers_.on_batch && handlers_.on_batch(partial.whole)) return;
  if (handlers_.on_invalid_frame) {
    // A message about it quotes only its start, and the place of the fault.
    constexpr std::size_t kNearBytes = 2048;
    const std::size_t fault = std::min(finding.offset.value_or(0), frame.payload.size());
    handlers_.on_invalid_frame(frame.payload.substr(0, 2 * kNearBytes));
    if (fault > kNearBytes) handlers_.on_invalid_frame(frame.payload.substr(fault - kNearBytes, 2 * kNearBytes));
  }
  if (protocol_.bad_message == Protocol::BadMessage::is_skipped) {
    skip(frame, partial, finding);
  } else {
    close(protocol_failure(peer_, finding));
  }
}

void Connection::receive_stray(const wire::Envelope& response) {
  const CallId id = protocol_.id_number(response.id).value_or(next_id_);
  const bool was_issued = id < next_id_;
  const std::string what = fmt::format("a reply with the id {}, which {}", describe(response.id),
                                       was_issued ? "is no longer awaited" : "no request had");
  if (protocol_.stray_reply == Protocol::BadMessage::ends_connection) {
    const bool was_given_up = std::erase(given_up_, id) > 0;
    const std::string_view code = was_issued ? wire::findings::kAnsweredTwice : wire::findings::kUnknownId;
    if (!was_given_up) return close(protocol_failure(peer_, {code, "it sent " + what}));
  }
  ++discarded_replies_;
  if (!was_issued) last_unknown_id_ = describe(response.id);
  report_discarded(what);
  if (!was_issued) suspect_reply(response.whole.raw(), {wire::findings::kUnknownId, "it sent " + what});
}

void Connection::skip(const wire::Frame& frame, const wire::Envelope& partial, const wire::Finding& finding) {
  report_discarded(fmt::format("the stdout line {}: {}", wire::quote(frame.payload, 400), describe(finding)));
  if (partial.kind() == MessageKind::notification && handlers_.on_damaged_notification) {
    handlers_.on_damaged_notification(partial, protocol_failure(peer_, finding));
  }
  if (!partial.id.has_value() && handlers_.on_unreadable) return handlers_.on_unreadable(finding);
  // Someone is waiting on a damaged request or response. A log line that is JSON by chance has no "jsonrpc".
  if (!partial.id.has_value()) return suspect_reply(frame.payload, finding);
  if (partial.method.present()) {
    if (!partial.jsonrpc.present() && !handlers_.on_unreadable) return;
    respond_error(partial.id.raw(), wire::error_object(wire::error_codes::kInvalidRequest, describe(finding)));
  } else if (partial.jsonrpc.present() || partial.result.present() || partial.error.present()) {
    if (const auto call = find_call(partial.id); call != calls_.end()) fail(call, protocol_failure(peer_, finding));
  }
}

// The line may be a reply that is damaged before its id, or a log line that quotes one. So the call that it seems to
// name is not failed at once, but gets only a moment more for a sound reply.
void Connection::suspect_reply(std::string_view line, const wire::Finding& finding) {
  constexpr auto kLastChance = std::chrono::seconds(1);
  if (!protocol_.id_prefix.empty() || !looks_like_reply(line)) return;
  for (const std::size_t key : {line.find(kIdKey), line.rfind(kIdKey)}) {
    const auto id = id_after_key(line, key);
    if (!id) continue;
    const auto call = find_call(*id);
    if (call == calls_.end()) continue;
    (*call)->suspicion = std::make_unique<Failure>(protocol_failure(peer_, finding));
    return set_deadline(**call, {kLastChance, ""});
  }
}

void Connection::report_discarded(std::string_view what) const {
  if (handlers_.on_discarded) handlers_.on_discarded(what);
}

}  // namespace plugboard::rpc
