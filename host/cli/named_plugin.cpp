#include "plugboard/cli/named_plugin.hpp"

#include <fmt/core.h>

#include "plugboard/process/paths.hpp"

namespace plugboard::cli {

Result<dialects::Manifest> find_named_plugin(runtime::Host& host, const std::string& plugin,
                                             const std::function<void()>& on_folder) {
  const bool is_path = process::has_folder(plugin) || plugin == "." || plugin == "..";
  std::error_code unreadable;
  const bool is_folder = std::filesystem::is_directory(plugin, unreadable);
  // An id may have a slash too, but is never absolute and never starts with "./".
  if (!is_path || (!is_folder && !process::is_absolute_path(plugin) && !plugin.starts_with('.'))) {
    auto installed = host.find_plugin(plugin);
    if (installed || (!is_folder && installed.failure().kind != FailureKind::not_found)) return installed;
    if (!is_folder) {
      Failure failure = installed.failure();
      failure.message = fmt::format("{} is not a folder, and {}", plugin, failure.message);
      return failure;
    }
  }
  try {
    on_folder();
    if (auto manifest = dialects::read_manifest(plugin)) return std::move(*manifest);
    return Failure{
        FailureKind::not_found, std::string(failure_codes::kUnknownPlugin),
        fmt::format("{} {}", plugin, is_folder ? "is not a folder with a plugin manifest" : "is not a folder")};
  } catch (const dialects::ConfigError& error) {
    return Failure{FailureKind::bad_request, "invalid_manifest", error.what()};
  }
}

}  // namespace plugboard::cli
