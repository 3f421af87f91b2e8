#include "plugboard/dialects/ora_ipc/lifecycle.hpp"

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::dialects::ora_ipc {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

wire::Finding wrong(std::string_view code, std::string_view method, std::string_view member, std::string_view expected,
                    JsonView value) {
  return {code, fmt::format("in the result of {}, {}", method, must_be(member, expected, value))};
}

}  // namespace

std::string initialize_params(const Manifest& manifest, std::string_view session_id,
                              const std::filesystem::path& storage, int wire_version) {
  return ObjectWriter()
      .integer("wireVersion", wire_version)
      .string("hostVersion", version())
      .string("runtimeVersion", version())
      .string("sessionId", session_id)
      .json("plugin", ObjectWriter().string("id", manifest.id).string("version", manifest.version).finish())
      .json("paths", ObjectWriter()
                         .string("extensionPath", manifest.folder.string())
                         .string("entryPath", manifest.entry.string())
                         .string("storagePath", storage.string())
                         .finish())
      .finish();
}

std::string initialize_result(JsonView params) {
  return ObjectWriter()
      .integer("wireVersion", kWireVersion)
      .string("runtimeVersion", version())
      .json("sessionId", params["sessionId"].raw())
      .json("plugin", params["plugin"].raw())
      .finish();
}

std::vector<wire::Finding> check_initialize_result(JsonView result, JsonView params) {
  const auto [wire_version, runtime_version, session, plugin] =
      result.pick("wireVersion", "runtimeVersion", "sessionId", "plugin");
  const auto [sent_session, sent_plugin] = params.pick("sessionId", "plugin");
  std::vector<wire::Finding> all;
  if (wire_version.integer() != kWireVersion) {
    all.push_back(wrong(findings::kWireVersion, kInitialize, "wireVersion", "1", wire_version));
  }
  if (!runtime_version.is_string()) {
    all.push_back(wrong(findings::kRuntimeVersion, kInitialize, "runtimeVersion", "a string", runtime_version));
  }
  if (!same_value(session, sent_session)) {
    all.push_back(
        wrong(findings::kSessionEcho, kInitialize, "sessionId", "the host's " + describe(sent_session), session));
  }
  if (!same_value(plugin["id"], sent_plugin["id"]) || !same_value(plugin["version"], sent_plugin["version"])) {
    all.push_back(wrong(findings::kPluginEcho, kInitialize, "plugin", "the host's " + describe(sent_plugin), plugin));
  }
  return all;
}

std::string reason_params(std::string_view reason) { return ObjectWriter().string("reason", reason).finish(); }

std::optional<wire::Finding> check_activate_result(JsonView result) {
  if (result["providers"].is_array()) return std::nullopt;
  return wrong(findings::kProviders, kActivate, "providers", "an array", result["providers"]);
}

}  // namespace plugboard::dialects::ora_ipc
