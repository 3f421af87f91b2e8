#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/log.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/http/representation.hpp"
#include "plugboard/process/output.hpp"

namespace plugboard::cli {
namespace {

void print_table(const std::vector<dialects::Manifest>& plugins) {
  using Row = std::array<std::string, 5>;
  std::vector<Row> rows{{"ID", "DIALECT", "KIND", "VERSION", "NAME"}};
  for (const dialects::Manifest& plugin : plugins) {
    rows.push_back({plugin.id, std::string(plugin.dialect->name), wire::printable(plugin.kind, 40),
                    wire::printable(plugin.version, 40), wire::printable(plugin.display_name, 120)});
  }
  std::array<std::size_t, 4> widths{};
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string table;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) table += fmt::format("{:{}}  ", row[i], widths[i]);
    table += row.back() + '\n';
  }
  process::print(table);
}

}  // namespace

std::string why_left_out(const dialects::Manifest& plugin) {
  const std::string place = plugin.is_listed
                                ? fmt::format("{} in {}", wire::quote(plugin.display_name), plugin.file.string())
                                : plugin.folder.string();
  return fmt::format("{} is left out: {}", place, *plugin.dormant);
}

int scan(const runtime::HostOptions& options, bool as_json) {
  const std::filesystem::path folder = options.plugins_dir();
  const runtime::Scan found = runtime::scan_plugins(folder, options.plugin_lists);
  if (as_json) {
    process::print(fmt::format("{}\n", http::to_json(found)));
  } else {
    if (!found.plugins.empty()) print_table(found.plugins);
    if (found.plugins.empty()) complain("no plugins in " + folder.string(), 0);
    for (const auto& plugin : found.dormant) complain(why_left_out(plugin), 0);
    for (const auto& [path, message] : found.problems) complain(fmt::format("{}: {}", path.string(), message), 0);
  }
  return found.problems.empty() ? 0 : kFailed;
}

}  // namespace plugboard::cli
