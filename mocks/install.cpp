#include "plugboard/mocks/install.hpp"

#include <fstream>
#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "plugboard/dialects/manifest.hpp"
#include "plugboard/process/program_name.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::mocks {

namespace fs = std::filesystem;

void install(const fs::path& folder, const std::vector<std::string>& arguments, const std::vector<Script>& scripts) {
  fs::create_directories(folder);
  std::map<std::string, std::string> files;
  for (const Script& script : scripts) {
    for (const auto& [name, content] : script.source["files"].members()) {
      if (fs::path(name).filename() != name) content.fail("must be a plain file name");
      files.emplace(name, boost::replace_all_copy(content.string(), "${dialect}", arguments.front()));
    }
  }
  if (files.empty()) {
    // JSON's strings and arrays are valid TOML too.
    wire::ArrayWriter command;
    command.string(process::own_program("plugboard-mock").string());
    for (const std::string& argument : arguments) command.string(argument);
    files["plugboard.toml"] = fmt::format("id = {}\ndialect = {}\ncommand = {}\n",
                                          wire::json_string(fs::canonical(folder).filename().string()),
                                          wire::json_string(arguments.front()), command.finish());
  }
  for (const auto& [name, content] : files) {
    if (fs::exists(folder / name))
      throw std::invalid_argument(fmt::format("{} exists already", (folder / name).string()));
  }
  // The mock's manifest would hide that of another dialect.
  if (const auto present = dialects::read_manifest(folder); present && !present->dormant)
    throw std::invalid_argument(fmt::format("{} is a plugin already", folder.string()));
  for (const auto& [name, content] : files) {
    if (!(std::ofstream(folder / name, std::ios::binary) << content << std::flush)) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + (folder / name).string());
    }
  }
}

}  // namespace plugboard::mocks
