#include "plugboard/wire/envelope.hpp"

#include <array>

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/own_request.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::wire {
namespace {

constexpr std::string_view kStart = R"({"jsonrpc":"2.0")";
constexpr std::string_view kStartWithId = R"({"jsonrpc":"2.0","id":)";
constexpr std::string_view kBeforeMethod = R"(,"method":)";
constexpr std::string_view kBeforeParams = R"(,"params":)";

// Every message passes here, so it is built in one allocation, which also has room for a frame's header.
[[gnu::always_inline]] inline std::string encode_message(std::string_view id, std::optional<std::string_view> method,
                                                         std::string_view key, std::string_view json) {
  constexpr std::size_t kFixedBytes = 64;
  std::string text;
  text.reserve(kFixedBytes + id.size() + method.value_or("").size() + json.size());
  if (id.empty()) {
    text += kStart;
  } else if (const JsonView value(id); value.is_array() || value.is_object()) {
    text += kStartWithId;
    append_compact(text, id);
  } else {
    text.append(kStartWithId).append(value.raw());
  }
  if (method) {
    text += kBeforeMethod;
    append_json_string(text, *method);
  }
  if (!json.empty()) text.append(key).append(json);
  text += '}';
  return text;
}

}  // namespace

std::string_view to_string(MessageKind kind) {
  switch (kind) {
    case MessageKind::request: return "request";
    case MessageKind::response: return "response";
    case MessageKind::notification: break;
  }
  return "notification";
}

MessageKind Envelope::kind() const {
  if (!method.present()) return MessageKind::response;
  return id.present() ? MessageKind::request : MessageKind::notification;
}

std::optional<Finding> parse_envelope(std::string_view payload, JsonRules rules, Envelope& envelope) {
  static constexpr std::array<std::string_view, 6> kKeys{"jsonrpc", "id", "method", "params", "result", "error"};
  std::array<JsonView, kKeys.size()> members;
  auto finding = scan(payload, rules, kKeys, members);
  envelope = {
      finding ? JsonView() : JsonView(payload), members[0], members[1], members[2], members[3], members[4], members[5]};
  if (finding || envelope.whole.is_object()) return finding;
  return Finding{findings::kNotAnObject,
                 envelope.whole.is_array()
                     ? "the message is an array, and batches are not allowed"
                     : fmt::format("the message is {}, not an object", describe(envelope.whole.kind())),
                 0};
}

Finding finding_at(const Envelope& envelope, JsonView member, std::string_view code, std::string message) {
  Finding finding{code, std::move(message)};
  if (member.present()) finding.offset = static_cast<std::size_t>(member.raw().data() - envelope.whole.raw().data());
  return finding;
}

std::optional<Finding> check_version(const Envelope& envelope) {
  if (envelope.jsonrpc.equals("2.0")) return std::nullopt;
  return finding_at(envelope, envelope.jsonrpc, findings::kBadVersion,
                    fmt::format(R"("jsonrpc" must be "2.0", but is {})", describe(envelope.jsonrpc)));
}

std::optional<Finding> check_result_or_error(const Envelope& envelope) {
  if (envelope.result.present() == envelope.error.present()) {
    return finding_at(envelope, envelope.error, findings::kResultOrError,
                      envelope.result.present() ? R"(the response has both "result" and "error")"
                                                : R"(the response has neither "result" nor "error")");
  }
  if (!envelope.error.present()) return std::nullopt;
  const auto wrong = [&](std::string_view name, std::string_view expected, JsonView value) {
    return finding_at(envelope, value.present() ? value : envelope.error, findings::kBadError,
                      must_be(name, expected, value));
  };
  if (!envelope.error.is_object()) return wrong("error", "an object", envelope.error);
  const auto [code, message] = envelope.error.pick("code", "message");
  if (!code.integer()) return wrong("error.code", "an integer", code);
  if (!message.is_string()) return wrong("error.message", "a string", message);
  return std::nullopt;
}

std::optional<Finding> check_addressing(const Envelope& envelope) {
  const JsonView id = envelope.id;
  const bool has_wrong_type = id.has_value() && !id.is_string() && !id.is_number();
  const bool is_missing_from_response = !id.present() && !envelope.method.present();
  if (has_wrong_type || is_missing_from_response) {
    return finding_at(envelope, id, findings::kBadId,
                      fmt::format(R"("id" must be a string or a number, but is {})", describe(id)));
  }
  if (!envelope.method.present() || envelope.method.is_string()) return std::nullopt;
  return finding_at(envelope, envelope.method, findings::kBadMethod,
                    fmt::format(R"("method" must be a string, but is {})", describe(envelope.method)));
}

std::optional<Finding> check_plain_jsonrpc(const Envelope& envelope, std::optional<MessageKind> /*framed_as*/) {
  if (auto finding = check_version(envelope)) return finding;
  if (auto finding = check_addressing(envelope)) return finding;
  return envelope.kind() == MessageKind::response ? check_result_or_error(envelope) : std::nullopt;
}

std::string encode_request(std::string_view id, std::string_view method, std::string_view params) {
  return encode_message(id, method, kBeforeParams, params);
}

Envelope slice_own_request(std::string_view payload, std::size_t id_bytes, std::size_t params_bytes) {
  constexpr std::size_t kVersionBytes = 5;
  const std::size_t method_start = kStartWithId.size() + id_bytes + kBeforeMethod.size();
  const std::size_t params_start = payload.size() - 1 - params_bytes;
  const std::size_t method_end = params_bytes == 0 ? params_start : params_start - kBeforeParams.size();
  return {.whole = JsonView(payload),
          .jsonrpc = JsonView(payload.substr(kStart.size() - kVersionBytes, kVersionBytes)),
          .id = JsonView(payload.substr(kStartWithId.size(), id_bytes)),
          .method = JsonView(payload.substr(method_start, method_end - method_start)),
          .params = JsonView(payload.substr(params_start, params_bytes))};
}

std::string encode_notification(std::string_view method, std::string_view params) {
  return encode_request({}, method, params);
}

std::string encode_result(std::string_view id, std::string_view result) {
  return encode_message(id, std::nullopt, R"(,"result":)", result);
}

std::string encode_error(std::string_view id, std::string_view error) {
  return encode_message(id, std::nullopt, R"(,"error":)", error);
}

std::string error_object(std::int64_t code, std::string_view message, std::string_view data) {
  return ObjectWriter().integer("code", code).string("message", message).json("data", data).finish();
}

std::string method_not_found(std::string_view method) {
  return error_object(error_codes::kMethodNotFound, "method not found: " + printable(method, 256));
}

}  // namespace plugboard::wire
