#include <fstream>
#include <map>
#include <regex>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/log.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::cli {
namespace {

namespace fs = std::filesystem;

// By "kind/file.in".
const std::map<std::string, std::string_view> kTemplates{
#include "templates.inc"
};

void write_files(const fs::path& folder, const std::string& kind, const std::map<std::string, std::string>& words) {
  for (const auto& [path, original] : kTemplates) {
    if (!path.starts_with(kind + "/")) continue;
    std::string text(original);
    for (const auto& [placeholder, word] : words) boost::replace_all(text, placeholder, word);
    const fs::path file = folder / fs::path(path).stem();
    if (!(std::ofstream(file, std::ios::binary) << text << std::flush))
      throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
}

}  // namespace

int create(const NewArguments& arguments) {
  const fs::path folder = (arguments.folder / "").parent_path();
  const std::string name = folder.filename();
  // Safe as a plugin's id, and as a name in CMake and npm.
  if (name.size() > 63 || !std::regex_match(name, std::regex("[a-z0-9]+([-_.][a-z0-9]+)*"))) {
    return complain(fmt::format("a plugin's name must be up to 63 of a-z 0-9, with - _ or . inside, which {} is not",
                                wire::quote(name)),
                    kCouldNotRun);
  }
  if (arguments.typescript && arguments.dialect != "ora-ipc")
    return complain("the TypeScript SDK speaks only ora-ipc", kCouldNotRun);
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    return complain(folder.string() + " exists already", kCouldNotRun);

  std::string kind = arguments.typescript ? "typescript" : "cpp";
  if (kTemplates.contains(arguments.dialect + "/plugboard.toml.in")) kind = arguments.dialect;
  const bool is_agent = dialects::find_dialect(arguments.dialect)->default_kind == "agent";
  const fs::path prefix = process::own_folder().parent_path();
  fs::create_directories(folder);
  if (arguments.typescript) fs::copy(prefix / "share/plugboard/sdk-ts", folder / "sdk", fs::copy_options::recursive);
  write_files(folder, kind, {{"@NAME@", name}, {"@DIALECT@", arguments.dialect}, {"@PREFIX@", prefix.string()}});
  process::print(fmt::format("Wrote {}. Next, in that folder:\n{}  plugboard-check --exercise .\n  {}\n",
                             wire::printable(folder.string()),
                             kind == "cpp" ? "  cmake -B build && cmake --build build\n" : "",
                             is_agent ? "plugboard prompt . Hello" : R"(plugboard call . greet '{"who": "world"}')"));
  return 0;
}

}  // namespace plugboard::cli
