#include "plugboard/dialects/executa/file_transport.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/executa/protocol.hpp"
#include "plugboard/dialects/manifest.hpp"
#include "plugboard/process/confined_folder.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::executa {
namespace {

namespace fs = std::filesystem;
using process::ConfinedFolder;
using process::FileError;

constexpr std::size_t kMaxPathBytes = 4096;

struct Location {
  fs::path root;
  ConfinedFolder::Path path;
};

// Links above the file are resolved first, since a temporary folder is itself often one.
std::optional<Location> locate(const fs::path& file, const std::vector<fs::path>& allowed) {
  std::error_code error;
  const fs::path folder = process::real_path(file.parent_path(), error);
  if (error || file.filename().empty() || file.filename() == "." || file.filename() == "..") return std::nullopt;
  for (const fs::path& each : allowed) {
    const fs::path root = process::real_path(each, error);
    const fs::path within = (folder / file.filename()).lexically_relative(root);
    if (error || !lies_inside(folder / file.filename(), root) || within == ".") continue;
    Location location{root};
    for (const fs::path& name : within) location.path.push_back(name.string());
    return location;
  }
  return std::nullopt;
}

}  // namespace

Failure refusal_of_file(const FilePointer& pointer, std::string_view why) {
  return {FailureKind::plugin, "plugin_file_transport_refused",
          fmt::format("{} answered {} with the file {}, which was left untouched: {}", pointer.peer,
                      wire::quote(pointer.method), wire::quote(pointer.file, 400), wire::printable(why)),
          Outcome::outcome_unknown};
}

Result<Reply> collect(const FilePointer& pointer, const std::vector<fs::path>& allowed) {
  const auto refused = [&](std::string_view why) { return refusal_of_file(pointer, why); };
  if (pointer.file.size() > kMaxPathBytes || pointer.file.find('\0') != std::string::npos)
    return refused("that is no file name");
  const auto location = locate(pointer.plugin_cwd / pointer.file, allowed);
  if (!location) return refused("it is not in the temporary folder, the plugin's own, or one of its file_folders");
  try {
    const ConfinedFolder folder(location->root);
    const std::string bytes = folder.read(location->path, kMaxResponseFileBytes);
    wire::Envelope response;
    auto finding = wire::parse_envelope(bytes, protocol().json, response);
    if (!finding) finding = wire::check_plain_jsonrpc(response);
    // The finding's words are left out, as they would quote a file that may not be the plugin's to read.
    if (finding || response.method.present()) return refused("it does not hold a valid JSON-RPC response");
    if (response.id.raw() != pointer.request_id)
      return refused("it holds the response to another id than " + pointer.request_id);
    try {
      folder.remove(location->path);
    } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): a file that stays behind does not spoil the reply.
    }
    return rpc::to_reply(pointer.peer, pointer.method, pointer.request_id, response);
  } catch (const FileError& error) {
    return refused(error.what());
  }
}

}  // namespace plugboard::dialects::executa
