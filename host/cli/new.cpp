#include <algorithm>
#include <fstream>
#include <map>
#include <regex>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/log.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/program_name.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/process/shell.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::cli {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string_view>;

// By "layer/file.in". A scaffold has the layer of its language and dialect, over one that dialects share.
const Files kTemplates{
#include "templates.inc"
};
const Files kTypeScriptSdk{
#include "sdk_ts.inc"
};

// Those whose path starts with `from`, with `to` in its place.
Files moved(const Files& files, const std::string& from, const std::string& to = "") {
  Files found;
  for (const auto& [path, text] : files) {
    if (path.starts_with(from)) found.emplace(to + path.substr(from.size()), text);
  }
  return found;
}

Files layer(const std::string& name) {
  Files files;
  for (const auto& [path, text] : moved(kTemplates, name + "/"))
    files.emplace(fs::path(path).replace_extension().string(), text);
  return files;
}

Files language_layer(Language language, std::string_view dialect) {
  return layer(fmt::format("{}-{}", language == Language::python ? "python" : "typescript", dialect));
}

struct Scaffold {
  Files files;
  std::string main_file;
  std::string check;  // The commands that check it.
  bool needs_cpp_sdk = false;
};

Scaffold scaffold_for(Language language, const dialects::Dialect& dialect) {
  if (language == Language::usual) {
    const Files agent = layer(std::string(dialect.name));
    if (!agent.empty()) return {agent, "agent.mjs", "plugboard-check --exercise ."};
    return {layer("cpp"), "main.cpp", "cmake -B build && cmake --build build\n  plugboard-check --exercise .", true};
  }
  Files files = language_layer(language, dialect.name);
  if (language == Language::python) {
    files.merge(layer("python"));
    return {files, "plugin.py", "plugboard-check --exercise --watch ."};
  }
  if (!dialect.tool_call) {
    files.merge(moved(kTypeScriptSdk, "", "sdk/"));
    return {files, "index.ts", "npm run watch"};
  }
  files.merge(layer("node-tools"));
  for (const std::string part : {"tools/", "json-text.", "plugin.", "stdio."})
    files.merge(moved(kTypeScriptSdk, "dist/" + part, "sdk/" + part));
  return {files, "src/index.ts", "npm run watch"};
}

std::vector<std::string_view> dialects_with(Language language) {
  std::vector<std::string_view> names = dialects::dialect_names();
  if (language != Language::usual)
    std::erase_if(names, [&](std::string_view name) { return language_layer(language, name).empty(); });
  return names;
}

void write_files(const fs::path& folder, const Files& files, const std::map<std::string, std::string>& words) {
  for (const auto& [path, original] : files) {
    std::string text(original);
    for (const auto& [placeholder, word] : words) boost::replace_all(text, placeholder, word);
    const fs::path file = folder / path;
    fs::create_directories(file.parent_path());
    if (!(std::ofstream(file, std::ios::binary) << text << std::flush))
      throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
}

}  // namespace

int create(const NewArguments& arguments) {
  const fs::path folder = (arguments.folder / "").parent_path();
  const std::string name = folder.filename().string();
  // Safe as a plugin's id, and as a name in CMake, npm and Python's packaging.
  if (name.size() > 63 || !std::regex_match(name, std::regex("[a-z0-9]+([-_.][a-z0-9]+)*"))) {
    return complain(fmt::format("a plugin's name must be up to 63 of a-z 0-9, with - _ or . inside, which {} is not",
                                wire::quote(name)),
                    kCouldNotRun);
  }
  if (const auto possible = dialects_with(arguments.language); std::ranges::count(possible, arguments.dialect) == 0) {
    return complain(
        fmt::format("{} is only for {}", arguments.language == Language::python ? "--python" : "--typescript",
                    fmt::join(possible, ", ")),
        kCouldNotRun);
  }
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    return complain(folder.string() + " exists already", kCouldNotRun);

  const dialects::Dialect& dialect = *dialects::find_dialect(arguments.dialect);
  const Scaffold scaffold = scaffold_for(arguments.language, dialect);
  const fs::path prefix = process::own_folder().parent_path();
  write_files(folder, scaffold.files,
              {{"@NAME@", name},
               {"@DIALECT@", arguments.dialect},
               {"@PREFIX@", prefix.generic_string()},
               {"@PYTHON@", process::name_of_python()},
               {"@QUOTED_FOLDER@", wire::json_string(fs::weakly_canonical(process::absolute_path(folder)).string())}});
  const bool is_agent = dialect.default_kind == "agent";
  process::print(fmt::format(
      "Wrote {}. Its code is in {}. Next, in that folder:\n  {}\n  {}\n", wire::printable(folder.string()),
      scaffold.main_file, scaffold.check,
      is_agent ? "plugboard prompt . Hello" : "plugboard call . greet " + process::shell_word(R"({"who": "world"})")));
  if (scaffold.needs_cpp_sdk && !fs::exists(prefix / "lib/cmake/Plugboard")) {
    complain(
        "to build it you need the C++ SDK, which only the Debian package and a build from source have; a plugin made "
        "with --python or --typescript needs none",
        0);
  }
  return 0;
}

}  // namespace plugboard::cli
