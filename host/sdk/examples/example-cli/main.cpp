// A command-line program, written with CLI11, served as one tool. The tool takes a command line in `args`, and its
// result is what the command has printed.
//
//   plugboard call ./example-cli demo_cli '{"args": ["echo", "hello"]}'
#include <iostream>

#include <plugboard/sdk/cli.hpp>

using namespace plugboard::sdk;

namespace {

// A command finds the rest of its call, the working directory and the credentials, in command_context().
void print_context() {
  CommandContext context = command_context();
  std::cout << "cwd=" << context.cwd << " token=" << context.credentials["TOKEN"] << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  Plugin plugin({
      .name = "demo-plugin",
      .version = "1.0.0",
      .description = "A command tree as one tool",
      .display_name = "Demo Plugin",
      .credentials = {{.name = "TOKEN", .description = "Any text; the command context prints it", .required = false}},
  });

  // The commands are plain CLI11, as in any other program.
  CLI::App demo("Demo CLI", "demo");
  demo.require_subcommand(1);

  std::string message;
  CLI::App* echo = demo.add_subcommand("echo", "Prints a message");
  echo->add_option("message", message, "What to print")->required();
  echo->callback([&message] { std::cout << message << '\n'; });

  CLI::App* context = demo.add_subcommand("context", "Prints the working directory and the credential");
  context->callback(print_context);

  // Each call runs in a fresh copy of this program, so nothing is left over from the call before.
  plugin.add(cli_tool("demo_cli", "Runs the demo command tree", demo));
  return plugin.run(argc, argv, {.dialect = Dialect::executa});
}
