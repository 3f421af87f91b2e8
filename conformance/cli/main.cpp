#include "plugboard/conformance/cli/commands.hpp"
#include "plugboard/conformance/scratch.hpp"
#include "plugboard/process/interrupt.hpp"

namespace {

using namespace plugboard;
using namespace plugboard::conformance;

int run_job(const Arguments& arguments, Console& console) {
  switch (arguments.job) {
    case Job::check_plugin:
      return arguments.watches ? watch_plugin(arguments, console) : check_plugin(arguments, console);
    case Job::check_host: return check_other_side("host", arguments, console);
    case Job::check_client: return check_other_side("client", arguments, console);
    case Job::fuzz: return run_fuzz(arguments, console);
    case Job::replay: return run_replay(arguments, console);
    case Job::list_rules: return list_rules(arguments, console);
    case Job::explain: break;
  }
  return explain(arguments, console);
}

}  // namespace

int main(int argc, char** argv) {
  auto read = read_arguments(argc, argv);
  auto* const arguments = std::get_if<Arguments>(&read);
  if (!arguments) return *std::get_if<int>(&read);
  process::before_dying_of_interrupt(remove_all_scratch_folders);

  Console console;
  for (const std::string& notice : arguments->notices) console.tell(notice);
  arguments->options.on_notice = [&console](const std::string& notice) { console.tell(wire::printable(notice)); };
  if (arguments->traces)
    arguments->options.on_traffic = [&console](const TracedEntry& traced) { console.trace(traced); };
  try {
    return run_job(*arguments, console);
  } catch (const std::runtime_error& error) {
    return could_not_run(error, console);
  }
}
