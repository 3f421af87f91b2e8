#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "plugboard/mocks/catalogue.hpp"
#include "plugboard/mocks/install.hpp"
#include "plugboard/mocks/player.hpp"
#include "plugboard/mocks/record.hpp"
#include "plugboard/mocks/replay.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/usage.hpp"
#include "plugboard/wire/version.hpp"

namespace {

using namespace plugboard;
using namespace plugboard::mocks;

constexpr int kCouldNotRun = 2;

struct Arguments {
  std::string script;
  std::vector<std::string> faults;
  std::string folder;
};

int play(const Personality& personality, const Arguments& arguments) {
  std::vector<Script> scripts;
  std::vector<std::string> command{std::string(personality.dialect)};
  for (const std::string& name : arguments.faults) {
    scripts.push_back(personality.fault(name));
    command.push_back("--fault=" + name);
  }
  if (!arguments.script.empty()) {
    scripts.push_back(Script::read(Config::load(arguments.script, Config::Syntax::json_with_comments)));
    command.push_back(std::filesystem::absolute(arguments.script).string());
  }
  if (!arguments.folder.empty()) {
    install(arguments.folder, command, scripts);
    return 0;
  }
  std::ranges::move(personality.scripts(), std::back_inserter(scripts));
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

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("A plugin or agent that behaves, or misbehaves, as it is told.", "plugboard-mock");
  app.set_version_flag("--version", "plugboard-mock " + std::string(version()));
  app.require_subcommand(1);

  Arguments arguments;
  std::vector<std::string> dialects;
  for (const Personality& personality : personalities()) {
    const std::string& name = dialects.emplace_back(personality.dialect);
    CLI::App& command = *app.add_subcommand(name, fmt::format("Speak {} on stdio", name));
    command.add_option("script", arguments.script, "JSON with comments; without one, the mock is well-behaved");
    command.add_option("--fault", arguments.faults, "A named fault; may be repeated")->allow_extra_args(false);
    command.add_option("--install", arguments.folder, "Do not run; make this folder a plugin that runs such a mock");
  }
  std::string listed_dialect;
  std::string transcript_file = "transcript.jsonl";
  std::vector<std::string> recorded_command;
  CLI::App& recording = *app.add_subcommand("record", "Stand between a host and a plugin, and write a transcript");
  recording.add_option("-o,--output", transcript_file, "If it exists, a number is added to the name")
      ->capture_default_str();
  recording.add_option("--dialect", listed_dialect, "By default, the first message tells")
      ->check(CLI::IsMember(dialects));
  recording.footer("The plugin's command follows, after --");
  CLI::App& replaying = *app.add_subcommand("replay", "Play the plugin of a transcript on stdio");
  replaying.add_option("transcript", transcript_file, "Its file")->required();
  CLI::App& faults = *app.add_subcommand("faults", "List the named faults");
  faults.add_option("dialect", listed_dialect, "Only this dialect's")->check(CLI::IsMember(dialects));

  // What follows -- is the plugin's own, even words that are subcommands here.
  char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  recorded_command.assign(std::min(dashes + 1, argv + argc), argv + argc);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return process::print_usage(app, error);
  }
  if (!recording && !recorded_command.empty())
    process::print_aside("plugboard-mock: what follows -- is ignored, since only record runs a command\n");
  try {
    for (const Personality& personality : personalities()) {
      if (app.got_subcommand(std::string(personality.dialect))) return play(personality, arguments);
    }
    if (recording && recorded_command.empty())
      throw std::invalid_argument("record needs the plugin's command, after --");
    if (recording) return record(recorded_command, transcript_file, plugboard::dialects::find_dialect(listed_dialect));
    if (replaying) return replay(transcript::Transcript::load(transcript_file));
    list_faults(listed_dialect);
    return 0;
  } catch (const std::exception& error) {
    process::print_aside(fmt::format("plugboard-mock: {}\n", error.what()));
    return kCouldNotRun;
  }
}
