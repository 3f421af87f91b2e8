#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "plugboard/dialects/config.hpp"

namespace plugboard::cli {

// `--config FILE`: a command's flags in TOML, which CLI11 then checks and applies as it does the command line. Its own
// reader is not used, since that cuts a string at a "#" and skips what it does not understand.
class SettingsFile : public CLI::ConfigTOML {
 public:
  // Whether a flag's value is a path. A relative one starts from the file's folder.
  using IsPath = std::function<bool(std::string_view key, std::string_view value)>;

  // Gives `command` the option.
  static std::shared_ptr<SettingsFile> add_to(CLI::App& command, IsPath is_path);
  SettingsFile(const CLI::App& command, IsPath is_path);

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override;
  // The mistake with its place, if it is in a value that came from the file.
  [[nodiscard]] std::optional<std::string> locate(const CLI::ParseError& mistake) const;

 private:
  [[nodiscard]] std::vector<CLI::ConfigItem> read(const dialects::Config& table) const;
  [[nodiscard]] std::vector<std::string> words_of(const std::string& key, const dialects::Config& value) const;

  const CLI::App& command_;
  std::string table_name_;
  IsPath is_path_;
  mutable std::map<std::string, dialects::Config> applied_;  // By flag.
};

}  // namespace plugboard::cli
