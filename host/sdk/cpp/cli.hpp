#pragma once

#include <algorithm>

#include <CLI/CLI.hpp>

#include "plugboard/sdk/command.hpp"

namespace plugboard::sdk {

namespace detail {

// The command that the arguments had reached.
inline Json describe_command(const CLI::App& root) {
  const CLI::App* app = &root;
  Json path = Json::array();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().back();
    path.push_back(app->get_name());
  }
  std::string usage = CLI::Formatter().make_usage(app, app->get_name());
  usage.erase(0, usage.find_first_not_of(" \n"));
  usage.erase(usage.find_last_not_of(" \n") + 1);
  Json description{{"path", path},
                   {"description", app->get_description()},
                   {"usage", usage},
                   {"options", Json::array()},
                   {"arguments", Json::array()},
                   {"subcommands", Json::array()}};
  for (const CLI::Option* option :
       app->get_options([](const CLI::Option* each) { return !each->get_group().empty(); })) {
    description[option->nonpositional() ? "options" : "arguments"].push_back(
        {{"name", option->get_name()},
         {"description", option->get_description()},
         {"required", option->get_required()},
         {"takes_value", option->get_items_expected_max() > 0}});
  }
  for (const CLI::App* command : app->get_subcommands(
           [](const CLI::App* each) { return !each->get_group().empty() && !each->get_name().empty(); })) {
    description["subcommands"].push_back({{"name", command->get_name()}, {"description", command->get_description()}});
  }
  return description;
}

}  // namespace detail

// Makes one tool of a CLI11 command tree, which must outlive the plugin. `after_parsing` is for a program that does its
// work after the parse and not in callbacks; it returns the exit status.
inline Tool cli_tool(
    std::string name, std::string description, CLI::App& app, std::function<int()> after_parsing = [] { return 0; }) {
  using Kind = CommandReport::Kind;
  const auto command =
      [&app, after = std::move(after_parsing)](std::vector<std::string> arguments) -> std::variant<int, CommandReport> {
    try {
      std::ranges::reverse(arguments);  // As CLI11 takes them.
      app.parse(arguments);
      return after();
    } catch (const CLI::CallForHelp&) {
      return CommandReport{Kind::help, app.help(), detail::describe_command(app)};
    } catch (const CLI::Success& request) {
      return app.exit(request);
    } catch (const CLI::RuntimeError& failure) {
      return failure.get_exit_code();
    } catch (const CLI::ParseError& mistake) {
      return CommandReport{Kind::usage_error, mistake.what(), detail::describe_command(app)};
    }
  };
  return command_tool(std::move(name), std::move(description), command);
}

}  // namespace plugboard::sdk
