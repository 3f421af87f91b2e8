#include "plugboard/cli/settings_file.hpp"

#include "plugboard/process/paths.hpp"
#include "plugboard/process/user_folders.hpp"

namespace plugboard::cli {
namespace {

// No shell has seen the file.
std::string path_from(const std::filesystem::path& file, const std::string& path) {
  const bool starts_at_home = path.starts_with('~') && process::has_folder(path.substr(1, 1));
  const auto home = starts_at_home ? process::home_folder() : std::nullopt;
  return home ? std::filesystem::path(*home + path.substr(1)).make_preferred().string()
              : (file.parent_path() / path).string();
}

// CLI11 does not tell the cause.
std::optional<std::string> why_unreadable(const std::string& file) {
  try {
    std::ignore = dialects::Config::load(file, dialects::Config::Syntax::toml);
    return std::nullopt;
  } catch (const dialects::ConfigError& error) {
    return error.what();
  }
}

}  // namespace

std::shared_ptr<SettingsFile> SettingsFile::add_to(CLI::App& command, IsPath is_path) {
  auto file = std::make_shared<SettingsFile>(command, std::move(is_path));
  command
      .set_config("--config", "", "A TOML file with any of these options, such as port = 8080; a flag comes before it")
      ->type_name("FILE");
  command.config_formatter(file);
  return file;
}

SettingsFile::SettingsFile(const CLI::App& command, IsPath is_path)
    : command_(command), table_name_(command.get_name()), is_path_(std::move(is_path)) {}

std::vector<CLI::ConfigItem> SettingsFile::from_config(std::istream& /*input*/) const {
  const dialects::Config root =
      dialects::Config::load(command_.get_config_ptr()->results().back(), dialects::Config::Syntax::toml);
  // CLI11's custom is a table with the command's name.
  if (!root[table_name_]) return read(root);
  root.allow_only({table_name_});
  return read(root[table_name_]);
}

std::vector<CLI::ConfigItem> SettingsFile::read(const dialects::Config& table) const {
  std::vector<std::string_view> keys;
  for (const CLI::Option* option : command_.get_options()) {
    if (option->get_configurable()) keys.emplace_back(option->get_lnames().front());
  }
  table.allow_only(keys);

  std::vector<CLI::ConfigItem> settings;
  for (const auto& [key, value] : table.members()) {
    CLI::ConfigItem item;
    item.name = key;
    item.inputs = words_of(key, value);
    if (item.inputs.empty() || command_.count("--" + key) > 0) continue;
    applied_.emplace("--" + key, value);
    settings.push_back(std::move(item));
  }
  return settings;
}

std::vector<std::string> SettingsFile::words_of(const std::string& key, const dialects::Config& value) const {
  const CLI::Option& option = *command_.get_option("--" + key);
  std::vector<std::string> words;
  if (option.get_expected_min() == 0) {
    if (value.boolean()) words.emplace_back("true");
    return words;
  }
  const bool is_list = value.json().is_array() && option.get_expected_max() > 1;
  for (const dialects::Config& each : is_list ? value.elements() : std::vector{value}) {
    std::string word = each.json().is_number() ? std::string(each.json().raw()) : each.argument();
    // A token that was never filled in would else turn off that of the environment.
    if (word.empty()) each.fail("must not be empty");
    words.push_back(is_path_(key, word) ? path_from(value.file(), word) : std::move(word));
  }
  // An empty list of names is not the same as no list.
  if (words.empty() && option.get_delimiter() != '\0') words.emplace_back();
  return words;
}

std::optional<std::string> SettingsFile::locate(const CLI::ParseError& mistake) const {
  if (dynamic_cast<const CLI::FileError*>(&mistake)) return why_unreadable(command_.get_config_ptr()->results().back());
  const std::string_view said = mistake.what();
  for (const auto& [flag, value] : applied_) {
    if (said.starts_with(flag + ':') || said.starts_with(flag + ' ') ||
        said.find(' ' + flag + " = ") != std::string_view::npos)
      return dialects::ConfigError(value.file(), said, value.position()).what();
  }
  return std::nullopt;
}

}  // namespace plugboard::cli
