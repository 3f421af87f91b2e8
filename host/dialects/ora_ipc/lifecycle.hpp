#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/dialects/manifest.hpp"
#include "plugboard/wire/finding.hpp"
#include "plugboard/wire/json_view.hpp"

// The messages that take a plugin from its start to its exit.
namespace plugboard::dialects::ora_ipc {

inline constexpr int kWireVersion = 1;

inline constexpr std::string_view kInitialize = "$/initialize";
inline constexpr std::string_view kActivate = "$/activate";
inline constexpr std::string_view kDeactivate = "$/deactivate";
inline constexpr std::string_view kExit = "$/exit";

namespace findings {
inline constexpr std::string_view kWireVersion = "lifecycle/initialize/wire-version";
inline constexpr std::string_view kRuntimeVersion = "lifecycle/initialize/runtime-version";
inline constexpr std::string_view kSessionEcho = "lifecycle/initialize/echoes-session";
inline constexpr std::string_view kPluginEcho = "lifecycle/initialize/echoes-plugin";
inline constexpr std::string_view kProviders = "lifecycle/activate/providers";
}  // namespace findings

std::string initialize_params(const Manifest& manifest, std::string_view session_id,
                              const std::filesystem::path& storage, int wire_version = kWireVersion);
std::string initialize_result(wire::JsonView params);
std::vector<wire::Finding> check_initialize_result(wire::JsonView result, wire::JsonView params);

namespace reasons {
inline constexpr std::string_view kManualStart = "manualStart";
inline constexpr std::string_view kLazyInvocation = "lazyInvocation";
inline constexpr std::string_view kManualStop = "manualStop";
inline constexpr std::string_view kShutdown = "shutdown";
}  // namespace reasons

// The params of $/activate and of $/deactivate.
std::string reason_params(std::string_view reason);
inline constexpr std::string_view kActivateResult = R"({"providers":[]})";
std::optional<wire::Finding> check_activate_result(wire::JsonView result);

}  // namespace plugboard::dialects::ora_ipc
