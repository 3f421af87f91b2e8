#include "plugboard/conformance/rules/executa/reverse_params.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <fmt/core.h>

namespace plugboard::conformance::executa {
namespace {

using wire::JsonKind;
using wire::JsonView;

struct Parameter {
  std::string_view name;
  std::optional<JsonKind> kind = JsonKind::string;  // Nothing for any.
  bool is_required = true;
};
using Parameters = std::vector<Parameter>;

Parameter may_have(std::string_view name, JsonKind kind = JsonKind::string) {
  return {.name = name, .kind = kind, .is_required = false};
}

const std::map<std::string_view, Parameters>& parameters_by_method() {
  static const Parameters listing{may_have("scope"), may_have("prefix"), may_have("cursor"),
                                  may_have("limit", JsonKind::number)};
  static const Parameters file{may_have("scope"), {"path"}};
  static const Parameters session{{"app_session_uuid"}};
  static const std::map<std::string_view, Parameters> all{
      {"sampling/createMessage",
       {{"messages", JsonKind::array},
        {"maxTokens", JsonKind::number},
        may_have("systemPrompt"),
        may_have("temperature", JsonKind::number),
        may_have("stopSequences", JsonKind::array),
        may_have("modelPreferences", JsonKind::object),
        may_have("metadata", JsonKind::object),
        may_have("responseFormat", JsonKind::object)}},
      {"storage/get", {may_have("scope"), {"key"}}},
      {"storage/set",
       {may_have("scope"),
        {"key"},
        {"value", std::nullopt},
        may_have("if_match"),
        may_have("ttl_seconds", JsonKind::number)}},
      {"storage/delete", {may_have("scope"), {"key"}, may_have("if_match")}},
      {"storage/list", listing},
      {"files/upload_begin",
       {may_have("scope"), {"path"}, may_have("content_type"), may_have("size_bytes", JsonKind::number)}},
      {"files/upload_complete", file},
      {"files/download_url", file},
      {"files/delete", file},
      {"files/list", listing},
      {"agent/complete", {{"messages", JsonKind::array}, may_have("maxTokens", JsonKind::number)}},
      {"agent/session.run", {{"app_session_uuid"}, {"content", std::nullopt}}},
      {"agent/session.cancel", session},
      {"agent/session.history", session},
      {"agent/session.delete", session},
      {"agent/session.refresh", session},
      {"image/generate", {{"prompt"}, may_have("n", JsonKind::number), may_have("size")}},
      {"image/edit", {{"prompt"}, {"image_url"}, may_have("mask_url"), may_have("n", JsonKind::number)}},
      {"host/uploadFile inline", {{"filename"}, {"mime_type"}, {"content_b64"}}},
      {"host/uploadFile negotiate", {{"filename"}, {"mime_type"}}},
      {"host/uploadFile confirm", {{"r2_key"}}},
      {"embeddings/create", {{"input", std::nullopt}, may_have("model")}},
      {"web/search", {{"query"}}},
      {"web/image_search", {{"query"}}},
      {"web/fetch", {{"urls", JsonKind::array}}},
      {"web/image_fetch", {{"url"}}},
      {"credentials/getToken", {{"provider"}}}};
  return all;
}

std::optional<std::string> check_sampling(JsonView params) {
  constexpr std::size_t kMostMessages = 64;
  const auto [messages, context] = params.pick("messages", "includeContext");
  const std::vector<JsonView> all = messages.elements();
  if (all.empty() || all.size() > kMostMessages)
    return fmt::format(R"("messages" must have 1 to {} entries, but has {})", kMostMessages, all.size());
  for (const JsonView message : all) {
    const auto [role, content] = message.pick("role", "content");
    if (!role.is_string()) return wire::must_be("messages[].role", "a string", role);
    const bool is_structured = content.is_object() || content.is_array();
    const bool lacks_its_text = content["type"].equals("text") && !content["text"].is_string();
    if (!is_structured || lacks_its_text)
      return wire::must_be("messages[].content", R"({"type": "text", "text": "..."})", content);
  }
  if (context.has_value() && !context.equals("none")) return wire::must_be("includeContext", R"("none")", context);
  return std::nullopt;
}

}  // namespace

std::optional<std::string> check_reverse_params(std::string_view method, JsonView params) {
  const bool is_upload = method == "host/uploadFile";
  const std::string mode = params["mode"].has_value() ? params["mode"].string() : "inline";
  const auto found = parameters_by_method().find(is_upload ? fmt::format("{} {}", method, mode) : std::string(method));
  if (found == parameters_by_method().end()) {
    if (is_upload) return wire::must_be("mode", "inline, negotiate or confirm", params["mode"]);
    return std::nullopt;
  }
  for (const auto& [name, kind, is_required] : found->second) {
    const JsonView value = params[name];
    const bool fits = kind ? value.kind() == kind : value.present();
    if (!fits && (is_required || value.has_value()))
      return wire::must_be(name, kind ? describe(*kind) : "given", value);
  }
  if (method == "sampling/createMessage") return check_sampling(params);
  return std::nullopt;
}

bool allows_user_scope(JsonView manifest, std::string_view method) {
  const bool only_reads = method.ends_with("/get") || method.ends_with("/list") || method.ends_with("/download_url");
  const JsonView granted = manifest["storage"]["scopes"]["user"];
  if (granted.has_value() && (only_reads || !granted.equals("r"))) return true;
  // The older spelling, which hosts still honour.
  return std::ranges::any_of(manifest["host_capabilities"].elements(), [&](JsonView capability) {
    return capability.equals("aps.scope.user.write") || (only_reads && capability.equals("aps.scope.user.read"));
  });
}

}  // namespace plugboard::conformance::executa
