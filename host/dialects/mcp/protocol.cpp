#include "plugboard/dialects/mcp/protocol.hpp"

#include <algorithm>

#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::dialects::mcp {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

// MCP has no limit of its own.
constexpr std::size_t kMaxLineBytes = 32 * 1024 * 1024;

std::optional<wire::Finding> validate(const wire::Envelope& message, std::optional<wire::MessageKind> /*framed_as*/) {
  if (auto finding = wire::check_plain_jsonrpc(message)) return finding;
  if (message.method.present() && message.id.is_null())
    return finding_at(message, message.id, wire::findings::kBadId, R"(a request's "id" must not be null)");
  if (message.params.present() && !message.params.is_object())
    return finding_at(message, message.params, wire::findings::kBadParams,
                      must_be("params", "an object", message.params));
  if (message.result.present() && !message.result.is_object())
    return finding_at(message, message.result, findings::kResultNotObject,
                      must_be("result", "an object", message.result));
  return std::nullopt;
}

rpc::Protocol with_validator(rpc::Protocol::Validator validator) {
  return {.framing = wire::Framing::lines,
          .max_message_bytes = kMaxLineBytes,
          .json = {},
          .validate = validator,
          .bad_message = rpc::Protocol::BadMessage::is_skipped};
}

bool lists(JsonView list, std::string_view revision) {
  return std::ranges::any_of(list.elements(), [&](JsonView each) { return each.equals(revision); });
}

}  // namespace

bool is_legacy(std::string_view revision) {
  return revision != revisions::kModern && std::ranges::count(revisions::kNewestFirst, revision) > 0;
}

std::optional<std::string_view> newest_legacy_in(JsonView list) {
  for (const std::string_view revision : revisions::kNewestFirst) {
    if (is_legacy(revision) && lists(list, revision)) return revision;
  }
  return std::nullopt;
}

bool has_modern(JsonView list) { return lists(list, revisions::kModern); }

std::string_view revision_for_offer(std::string_view offer) {
  return is_legacy(offer) ? *std::ranges::find(revisions::kNewestFirst, offer) : revisions::kLastLegacy;
}

std::string unsupported_version(JsonView requested) {
  const std::string supported = wire::ArrayWriter().string(revisions::kModern).finish();
  return wire::error_object(error_codes::kUnsupportedVersion, "unsupported protocol version",
                            ObjectWriter().json("supported", supported).json("requested", requested.raw()).finish());
}

bool may_ask_for_input(std::string_view method) {
  return method == kCallTool || method == kGetPrompt || method == kReadResource;
}

const std::string& own_info() {
  static const std::string info = ObjectWriter().string("name", "plugboard").string("version", version()).finish();
  return info;
}

const rpc::Protocol& client_protocol() {
  static const rpc::Protocol protocol = with_validator(validate);
  return protocol;
}

const rpc::Protocol& server_protocol() {
  static const rpc::Protocol protocol = with_validator(wire::check_plain_jsonrpc);
  return protocol;
}

std::string initialize_params(std::string_view revision, std::string_view capabilities) {
  return ObjectWriter()
      .string("protocolVersion", revision)
      .json("capabilities", capabilities)
      .json("clientInfo", own_info())
      .finish();
}

std::string modern_meta(std::string_view capabilities, std::string_view revision) {
  return ObjectWriter()
      .string(meta::kVersion, revision)
      .json(meta::kCapabilities, capabilities)
      .json(meta::kClientInfo, own_info())
      .finish();
}

std::string with_meta(JsonView params, JsonView meta) { return members_with_meta(wire::JsonMembers(params), meta); }

std::string members_with_meta(const wire::JsonMembers& params, JsonView meta) {
  ObjectWriter all;
  for (const wire::JsonMember& member : params) {
    if (!member.key.equals("_meta")) all.member(member);
  }
  const wire::JsonMembers own(params["_meta"]);
  if (!own.whole().present()) return all.verbatim("_meta", meta.raw()).finish();
  ObjectWriter merged;
  for (const wire::JsonMember& member : own) merged.member(member);
  for (const wire::JsonMember& member : meta.members()) {
    if (!own[member.key.string()].present()) merged.member(member);
  }
  return all.verbatim("_meta", merged.finish()).finish();
}

std::string cancel_params(std::string_view id, std::string_view reason) {
  return ObjectWriter().json("requestId", id).string("reason", reason).finish();
}

}  // namespace plugboard::dialects::mcp
