#include "plugboard/conformance/cli/listed_servers.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/cli/commands.hpp"
#include "plugboard/conformance/cli/outputs.hpp"
#include "plugboard/conformance/reports/survey.hpp"
#include "plugboard/conformance/rules/table.hpp"
#include "plugboard/dialects/mcp/dialect.hpp"

namespace plugboard::conformance {
namespace {

using dialects::Manifest;
using Outcome = SurveyRow::Outcome;

std::vector<Manifest> read_servers(const Arguments& arguments, std::vector<dialects::ConfigError>& problems) {
  if (!arguments.command.empty()) throw CannotRun("give either --mcp-config, or a command after --");
  if (!arguments.dialect.empty() && arguments.dialect != dialects::mcp::dialect().name)
    throw CannotRun(
        fmt::format("--dialect says {}, but --mcp-config lists only MCP servers", wire::quote(arguments.dialect)));
  return dialects::mcp::read_client_config(arguments.mcp_config_file, problems);
}

void refuse_options_for_one(const Arguments& arguments) {
  const std::pair<std::string_view, bool> given[] = {{"--calls", !arguments.calls_file.empty()},
                                                     {"--reverse", !arguments.reverse_file.empty()},
                                                     {"--credential", !arguments.options.credentials.empty()},
                                                     {"--baseline", !arguments.baseline_file.empty()},
                                                     {"--write-baseline", !arguments.new_baseline_file.empty()},
                                                     {"--html", !arguments.html_file.empty()}};
  for (const auto& [option, is_given] : given) {
    if (is_given) throw CannotRun(fmt::format("{} is for one server; put its name after --mcp-config FILE", option));
  }
}

SurveyRow check_server(const Manifest& server, const Arguments& arguments, Console& console) {
  if (server.dormant || server.disabled)
    return {server.display_name, Outcome::skipped, {}, server.dormant ? *server.dormant : *server.disabled};
  try {
    Report report = check(suite_for(*server.dialect), {server}, arguments.options,
                          progress_on(console, arguments, server.id + " "));
    console.end_progress();
    report.command = repeatable_command(arguments);
    report.command.push_back(server.id);
    report.fail_on = arguments.fail_on;
    return {server.display_name, Outcome::checked, std::move(report)};
  } catch (const CannotRun& reason) {
    could_not_run(reason, console);
    return {server.display_name, Outcome::could_not_run, {}, reason.what()};
  }
}

int status_of(const Survey& survey) {
  const auto count = [&](Outcome outcome) { return std::ranges::count(survey, outcome, &SurveyRow::outcome); };
  if (std::ranges::any_of(survey, [](const SurveyRow& row) { return row.report && !row.report->is_acceptable(); }))
    return kNotConformant;
  return count(Outcome::could_not_run) > 0 || count(Outcome::checked) == 0 ? kCouldNotRun : 0;
}

}  // namespace

Target listed_server(const Arguments& arguments) {
  std::vector<dialects::ConfigError> problems;
  const std::vector<Manifest> servers = read_servers(arguments, problems);
  const std::string& name = arguments.folder;
  std::vector<std::string_view> names;
  for (const Manifest& server : servers) {
    names.push_back(server.display_name);
    if (server.id != name && server.display_name != name && !(name.empty() && servers.size() == 1)) continue;
    if (server.dormant)
      throw CannotRun(fmt::format("{} is skipped: {}", wire::quote(server.display_name), *server.dormant));
    return {server};
  }
  if (name.empty()) throw CannotRun("this needs one server; put its name after --mcp-config FILE");
  std::string message =
      fmt::format("{} has no server {}{}", arguments.mcp_config_file, wire::quote(name), wire::suggest(name, names));
  for (const dialects::ConfigError& problem : problems)
    message += fmt::format("; an entry was left out at {}", problem.message);
  throw CannotRun(message);
}

int check_listed_servers(const Arguments& arguments, Console& console) {
  refuse_options_for_one(arguments);
  refuse_shared_output_files(arguments);
  std::vector<dialects::ConfigError> problems;
  const std::vector<Manifest> servers = read_servers(arguments, problems);
  if (servers.empty() && problems.empty()) throw CannotRun(arguments.mcp_config_file + " lists no server");
  Survey survey;
  for (const Manifest& server : servers) {
    const SurveyRow& row = survey.emplace_back(check_server(server, arguments, console));
    if (row.report) publish_one_of_several(*row.report, arguments, console);
  }
  for (const dialects::ConfigError& problem : problems)
    survey.push_back({"(an entry)", Outcome::could_not_run, {}, problem.what()});
  publish(survey, arguments, console);
  return status_of(survey);
}

}  // namespace plugboard::conformance
