#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "plugboard/mocks/catalogue.hpp"
#include "plugboard/mocks/install.hpp"
#include "plugboard/mocks/player.hpp"
#include "plugboard/mocks/record.hpp"
#include "plugboard/mocks/replay.hpp"
#include "plugboard/process/command_line.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/usage.hpp"
#include "plugboard/wire/spelling.hpp"
#include "plugboard/wire/version.hpp"

namespace {

using namespace plugboard;
using namespace plugboard::mocks;
using process::examples;

constexpr int kCouldNotRun = 2;

struct Arguments {
  std::string script;
  std::vector<std::string> faults;
  std::string folder;
  std::string dialect;  // For record and faults. A mock's own is its subcommand.
  std::string transcript_file = "transcript.jsonl";
};

// Such a handler never runs, and a test that relies on its fault passes for no reason.
void warn_of_misspelt_methods(const Script& script, const std::vector<Script>& well_behaved) {
  std::vector<std::string_view> known;
  for (const Script& each : well_behaved) {
    for (const Handler& handler : each.handlers)
      known.insert(known.end(), handler.methods.begin(), handler.methods.end());
  }
  for (const Handler& handler : script.handlers) {
    for (const std::string& method : handler.methods) {
      // Any other name may well be a method of the script's own.
      const bool looks_standard = method.find('/') != std::string::npos && method.find('*') == std::string::npos;
      const auto meant = looks_standard ? wire::likely_meant(method, known) : std::nullopt;
      if (!meant) continue;
      process::print_aside(fmt::format("plugboard-mock: the script handles {}; did you mean {}?\n", wire::quote(method),
                                       wire::quote(*meant)));
    }
  }
}

Script read_script(const std::string& file, const Personality& personality) {
  const auto is_named_so = [&](const auto& fault) { return fault.first == file; };
  if (!std::filesystem::exists(file) && std::ranges::any_of(personality.faults(), is_named_so))
    throw std::invalid_argument(fmt::format("there is no script {0}; for the fault, write --fault {0}", file));
  return Script::read(Config::load(file, Config::Syntax::json_with_comments));
}

int play(const Personality& personality, const Arguments& arguments) {
  std::vector<Script> well_behaved = personality.scripts();
  std::vector<Script> scripts;
  std::vector<std::string> command{std::string(personality.dialect)};
  for (const std::string& name : arguments.faults) {
    scripts.push_back(personality.fault(name));
    command.push_back("--fault=" + name);
  }
  if (!arguments.script.empty()) {
    scripts.push_back(read_script(arguments.script, personality));
    warn_of_misspelt_methods(scripts.back(), well_behaved);
    command.push_back(process::absolute_path(arguments.script).string());
  }
  if (!arguments.folder.empty()) {
    install(arguments.folder, command, scripts);
    return 0;
  }
  std::ranges::move(well_behaved, std::back_inserter(scripts));
  return Player(personality.protocol, std::move(scripts)).run();
}

void list_faults(const std::string& dialect) {
  for (const Personality& personality : personalities()) {
    if (!dialect.empty() && dialect != personality.dialect) continue;
    for (const auto& [name, script] : personality.faults()) {
      process::print(fmt::format("{:9} {:30} {}\n", personality.dialect, name, script["about"].string()));
    }
  }
}

CLI::Validator is_dialect() {
  std::vector<std::string> names;
  for (const Personality& personality : personalities()) names.emplace_back(personality.dialect);
  return CLI::IsMember(names);
}

void add_mock(CLI::App& app, const std::string& dialect, Arguments& arguments) {
  CLI::App& mock = *app.add_subcommand(dialect, fmt::format("Speak {} on stdio", dialect));
  mock.add_option("script", arguments.script, "JSON with comments; without one, the mock is well-behaved");
  mock.add_option("--fault", arguments.faults, "A named fault; may be repeated")->allow_extra_args(false);
  mock.add_option("--install", arguments.folder, "Do not run; make this folder a plugin that runs such a mock");
  mock.footer(examples({fmt::format("plugboard-check --dialect {0} -- plugboard-mock {0} --fault banner", dialect),
                        fmt::format("plugboard-mock {} script.jsonc --install my-mock", dialect)}));
}

CLI::App& add_record(CLI::App& app, Arguments& arguments) {
  CLI::App& recording = *app.add_subcommand("record", "Stand between a host and a plugin, and write a transcript");
  recording.add_option("-o,--output", arguments.transcript_file, "If it exists, a number is added to the name")
      ->capture_default_str();
  recording.add_option("--dialect", arguments.dialect, "By default, the first message tells")->check(is_dialect());
  recording.footer(
      "The plugin's command follows, after --. Give all of this to the host, in place of that command.\n\n" +
      examples({"plugboard-mock record -o server.jsonl -- python3 server.py"}));
  return recording;
}

CLI::App& add_replay(CLI::App& app, Arguments& arguments) {
  CLI::App& replaying = *app.add_subcommand("replay", "Play the plugin of a transcript on stdio");
  replaying.add_option("transcript", arguments.transcript_file, "Its file")->required();
  replaying.footer(examples({"plugboard-mock replay transcript.jsonl < requests.jsonl",
                             "plugboard inspect --dialect mcp -- plugboard-mock replay transcript.jsonl"}));
  return replaying;
}

void add_faults(CLI::App& app, Arguments& arguments) {
  CLI::App& faults = *app.add_subcommand("faults", "List the named faults");
  faults.add_option("dialect", arguments.dialect, "Only this dialect's")->check(is_dialect());
  faults.footer(examples({"plugboard-mock faults mcp"}));
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("A plugin or agent that behaves, or misbehaves, as it is told.", "plugboard-mock");
  process::read_only_dashes_as_options(app);
  app.set_version_flag("--version", "plugboard-mock " + std::string(version()));
  app.require_subcommand(0, 1);
  Arguments arguments;
  for (const Personality& personality : personalities()) add_mock(app, std::string(personality.dialect), arguments);
  const CLI::App& recording = add_record(app, arguments);
  const CLI::App& replaying = add_replay(app, arguments);
  add_faults(app, arguments);
  app.footer(examples({"plugboard-mock faults mcp", "plugboard-mock mcp --fault banner --install noisy"}));

  const process::SplitCommandLine split = process::split_at_dashes(argc, argv);
  try {
    app.parse(split.own_count, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
  } catch (const CLI::ExtrasError& error) {
    if (app.get_subcommands().empty())
      process::print_aside(
          fmt::format("plugboard-mock: name the dialect first: {}\n", fmt::join(dialects::dialect_names(), ", ")));
    return process::print_usage(app, error);
  } catch (const CLI::ParseError& error) {
    return process::print_usage(app, error);
  }
  if (!recording && !split.command.empty())
    process::print_aside("plugboard-mock: what follows -- is ignored, since only record runs a command\n");
  try {
    for (const Personality& personality : personalities()) {
      if (app.got_subcommand(std::string(personality.dialect))) return play(personality, arguments);
    }
    if (recording) {
      if (split.command.empty()) throw std::invalid_argument("record needs the plugin's command, after --");
      return record(split.command, arguments.transcript_file, dialects::find_dialect(arguments.dialect));
    }
    if (replaying) return replay(transcript::Transcript::load(arguments.transcript_file));
    list_faults(arguments.dialect);
    return 0;
  } catch (const std::exception& error) {
    process::print_aside(fmt::format("plugboard-mock: {}\n", error.what()));
    return kCouldNotRun;
  }
}
