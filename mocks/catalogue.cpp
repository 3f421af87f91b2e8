#include "plugboard/mocks/catalogue.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace plugboard::mocks {
namespace {

using AgentPlace = dialects::Dialect::AgentPlace;

Config built_in(std::string_view folder, std::string_view name) {
  static const std::map<std::string_view, std::string_view> files{
#include "scripts.inc"
  };
  const std::string path = fmt::format("{}/{}.jsonc", folder, name);
  return Config::parse(std::string(files.at(path)), Config::Syntax::json_with_comments, path);
}

Personality personality_of(std::string_view name) {
  const dialects::Dialect& dialect = *dialects::find_dialect(name);
  return {dialect.name, dialect.played_protocol, dialect.agent_place};
}

}  // namespace

std::span<const Personality> personalities() {
  static const std::vector<Personality> table{
#include "personalities.inc"
  };
  return table;
}

std::vector<Script> Personality::scripts() const {
  std::vector<Script> all{Script::read(built_in("personalities", dialect))};
  if (!has_header(protocol.framing)) all.push_back(Script::read(built_in("personalities", "lines")));
  if (agent == AgentPlace::none) return all;
  all.push_back(Script::read(built_in("personalities", "agent")));
  for (Handler& handler : all.back().handlers) handler.only_delivered = agent == AgentPlace::behind_plugin;
  return all;
}

std::vector<std::pair<std::string, Config>> Personality::faults() const {
  std::vector<std::string_view> fault_files{"common", has_header(protocol.framing) ? "frames" : "lines"};
  if (agent != AgentPlace::none) fault_files.emplace_back("agent");
  // A dialect's own file comes last, so it can redefine a shared fault.
  fault_files.push_back(dialect);
  std::map<std::string, Config> by_name;
  for (const std::string_view file : fault_files) {
    for (auto& [name, script] : built_in("faults", file).members()) by_name.insert_or_assign(name, std::move(script));
  }
  return {by_name.begin(), by_name.end()};
}

Script Personality::fault(const std::string& name) const {
  const auto all = faults();
  std::vector<std::string_view> names;
  for (const auto& [known, script] : all) {
    if (known == name) return Script::read(script);
    names.push_back(known);
  }
  throw std::invalid_argument(fmt::format("{} has no fault {}{}; `plugboard-mock faults {}` lists them", dialect,
                                          wire::quote(name), wire::suggest(name, names), dialect));
}

}  // namespace plugboard::mocks
