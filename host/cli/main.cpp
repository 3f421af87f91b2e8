#include "plugboard/cli/arguments.hpp"
#include "plugboard/process/output.hpp"

namespace {

using namespace plugboard;
using namespace plugboard::cli;

int run_command(const Arguments& arguments) {
  switch (arguments.command) {
    case Command::create: return create(arguments.create);
    case Command::scan: return scan(arguments.host, arguments.scans_as_json);
    case Command::call: return call(arguments.host, arguments.call);
    case Command::prompt: return prompt(arguments.host, arguments.prompt);
    case Command::inspect: return inspect(arguments.host, arguments.inspect);
    case Command::mcp: return mcp(arguments.host, arguments.mcp, arguments.log);
    case Command::serve: break;
  }
  const auto gateway = arguments.serves_mcp ? std::optional(arguments.mcp) : std::nullopt;
  return serve(arguments.host, arguments.server, arguments.log, gateway);
}

}  // namespace

int main(int argc, char** argv) {
  const auto read = read_arguments(argc, argv);
  const auto* const arguments = std::get_if<Arguments>(&read);
  if (!arguments) return *std::get_if<int>(&read);
  try {
    return run_command(*arguments);
  } catch (const process::OutputError& error) {
    return complain(error.what(), kFailed);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", kFailed);
  } catch (const std::system_error& error) {
    return complain(error.what(), kCouldNotRun);
  }
}
