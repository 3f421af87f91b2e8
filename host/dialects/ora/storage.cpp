#include "plugboard/dialects/ora/storage.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/ora/paths.hpp"
#include "plugboard/dialects/ora/protocol.hpp"
#include "plugboard/process/confined_folder.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::ora {
namespace {

using process::ConfinedFolder;
using process::FileError;
using wire::JsonView;
using wire::ObjectWriter;

constexpr std::size_t kMaxFileBytes = 8 * 1024 * 1024;
// Ora keeps a workbench's browser profile there.
constexpr std::string_view kReservedFolder = "web-profile";

ReverseAnswer list(const ConfinedFolder& folder, const ConfinedFolder::Path& path) {
  wire::ArrayWriter entries;
  for (const auto& [name, is_folder, size] : folder.list(path)) {
    if (path.empty() && name == kReservedFolder) continue;
    entries.json(ObjectWriter()
                     .string("name", name)
                     .string("kind", is_folder ? "directory" : "file")
                     .integer("size_bytes", static_cast<std::int64_t>(size))
                     .finish());
  }
  return {ObjectWriter().json("entries", entries.finish()).finish()};
}

ReverseAnswer write(const ConfinedFolder& folder, const ConfinedFolder::Path& path, JsonView encoded) {
  const auto bytes = encoded.is_string() ? wire::from_base64(encoded.string()) : std::nullopt;
  if (!bytes) return host_error("invalid_params", R"("bytes_base64" must be a string in padded base64)");
  if (bytes->size() > kMaxFileBytes)
    return host_error("too_large", fmt::format("a file may have {} bytes", kMaxFileBytes));
  folder.write(path, *bytes);
  return {"{}"};
}

std::string_view kind_of(const FileError& error) {
  switch (error.kind) {
    case FileError::Kind::not_found: return "not_found";
    case FileError::Kind::wrong_type: return "invalid_path";
    case FileError::Kind::too_large: return "too_large";
    case FileError::Kind::io: break;
  }
  return "io";
}

}  // namespace

bool is_storage_method(std::string_view method) {
  return method == "ora/storage/list" || method == "ora/storage/read" || method == "ora/storage/write" ||
         method == "ora/storage/remove";
}

ReverseAnswer serve_storage(const std::filesystem::path& data_folder, std::string_view method, JsonView params) {
  if (!params["path"].is_string()) return host_error("invalid_params", R"("path" must be a string)");
  const auto path = safe_path(params["path"].string());
  if (!path || (!path->empty() && path->front() == kReservedFolder)) {
    return host_error("invalid_path",
                      fmt::format("{} is not a path inside the plugin's storage", describe(params["path"])));
  }
  try {
    const ConfinedFolder folder(data_folder);
    if (method.ends_with("list")) return list(folder, *path);
    if (method.ends_with("write")) return write(folder, *path, params["bytes_base64"]);
    if (method.ends_with("read"))
      return {ObjectWriter().string("bytes_base64", wire::to_base64(folder.read(*path, kMaxFileBytes))).finish()};
    folder.remove(*path);
    return {"{}"};
  } catch (const FileError& error) {
    return host_error(kind_of(error), error.what());
  }
}

}  // namespace plugboard::dialects::ora
