#include "plugboard/dialects/acp/session_files.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/acp/request_error.hpp"
#include "plugboard/dialects/manifest.hpp"
#include "plugboard/process/confined_folder.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::acp {
namespace {

namespace fs = std::filesystem;
using process::ConfinedFolder;
using process::FileError;

constexpr std::size_t kMaxFileBytes = 8 * 1024 * 1024;
constexpr std::size_t kMaxPathBytes = 4096;

struct Place {
  std::string quoted;  // The path as the agent gave it.
  fs::path root;
  ConfinedFolder::Path names;
};

// Links are followed here, to see where they lead. ConfinedFolder then follows none, so a later swap gains nothing.
Place locate(const Folders& folders, std::string_view name, wire::JsonView value) {
  const fs::path path = argument_from(name, value);
  if (!process::is_absolute_path(path.string()) || path.string().size() > kMaxPathBytes)
    throw RequestError(must_be(name, fmt::format("an absolute path of up to {} bytes", kMaxPathBytes), value));
  std::error_code error;
  fs::path target = process::weakly_real_path(path, error);
  // A ".." after a folder that does not exist has been dropped, and may have hidden a link.
  if (!error) target = process::weakly_real_path(target, error);
  // Opening it will say what is wrong, if it is inside. Of one outside, nothing is told.
  if (error) target = path.lexically_normal();

  Place place{wire::quote(path.string(), kMaxPathBytes)};
  std::vector<std::string> quoted_folders;
  for (const fs::path& folder : folders) {
    quoted_folders.push_back(wire::quote(folder.string(), kMaxPathBytes));
    place.root = process::weakly_real_path(folder, error);
    if (error || !lies_inside(target, place.root)) continue;
    for (const fs::path& step : target.lexically_relative(place.root)) {
      if (!step.empty() && step != ".") place.names.push_back(step.string());
    }
    return place;
  }
  throw RequestError(fmt::format("{} is outside the session's folders, or a link leads out of them; they are {}",
                                 place.quoted, fmt::join(quoted_folders, ", ")));
}

RequestError error_for(std::string_view action, const Place& place, const FileError& error) {
  const std::string message = fmt::format("cannot {} {}: {}", action, place.quoted, wire::printable(error.what()));
  if (error.kind == FileError::Kind::not_found) return {kResourceNotFound, message};
  if (error.kind == FileError::Kind::io) return {wire::error_codes::kInternalError, message};
  return {wire::error_codes::kInvalidParams, message};
}

std::size_t size_of_first_lines(std::string_view text, std::size_t count) {
  std::size_t size = 0;
  for (std::size_t line = 0; line < count; ++line) {
    const std::size_t line_end = text.find('\n', size);
    if (line_end == std::string_view::npos) return text.size();
    size = line_end + 1;
  }
  return size;
}

}  // namespace

std::string read_text_file(const Folders& folders, wire::JsonView params) {
  const auto [path, line, limit] = params.pick("path", "line", "limit");
  const std::size_t skipped_lines = std::max<std::size_t>(count_from("line", line, 1), 1) - 1;
  const std::size_t wanted_lines = count_from("limit", limit, SIZE_MAX);
  const Place place = locate(folders, "path", path);
  std::string bytes;
  try {
    bytes = ConfinedFolder(place.root).read(place.names, kMaxFileBytes);
  } catch (const FileError& error) {
    throw error_for("read", place, error);
  }
  std::string_view text = bytes;
  text.remove_prefix(size_of_first_lines(text, skipped_lines));
  text = text.substr(0, size_of_first_lines(text, wanted_lines));
  // With its bytes replaced, the agent would damage the file when it writes it back.
  if (const auto offset = wire::find_invalid_utf8(text)) {
    throw RequestError(fmt::format("cannot read {}: it is not UTF-8 text, in line {}", place.quoted,
                                   skipped_lines + wire::position_of(text, *offset).line));
  }
  return wire::ObjectWriter().string("content", text).finish();
}

std::string write_text_file(const Folders& folders, wire::JsonView params) {
  const auto [path, content, meta] = params.pick("path", "content", "_meta");
  if (!content.is_string()) throw RequestError(must_be("content", "a string", content));
  const Place place = locate(folders, "path", path);
  if (const fs::path last = fs::path(path.string()).filename(); last.empty() || last == ".")
    throw RequestError(fmt::format("cannot write {}: that names a folder", place.quoted));
  std::string text = content.string();
  // Qwen Code edits with LF, and leaves it to its client to put the file's own line ends back.
  if (meta["lineEnding"].equals("crlf"))
    text = boost::replace_all_copy(boost::replace_all_copy(text, "\r\n", "\n"), "\n", "\r\n");
  if (text.size() > kMaxFileBytes)
    throw RequestError(fmt::format("cannot write {}: it is over the limit of {} bytes", place.quoted, kMaxFileBytes));
  try {
    ConfinedFolder(place.root).save_for_user(place.names, text);
  } catch (const FileError& error) {
    throw error_for("write", place, error);
  }
  return "{}";
}

fs::path folder_within(const Folders& folders, wire::JsonView cwd) {
  const Place place = locate(folders, "cwd", cwd);
  fs::path folder = place.root;
  for (const std::string& name : place.names) folder /= name;
  return folder;
}

}  // namespace plugboard::dialects::acp
