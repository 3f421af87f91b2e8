#include <iostream>

#include <plugboard/sdk/cli.hpp>

using namespace plugboard::sdk;

int main(int argc, char** argv) {
  Plugin plugin({.name = "demo-plugin",
                 .version = "1.0.0",
                 .description = "A command tree as one tool",
                 .display_name = "Demo Plugin",
                 .credentials = {
                     {.name = "TOKEN", .description = "Any text; the command context prints it", .required = false}}});

  CLI::App demo("Demo CLI", "demo");
  demo.require_subcommand(1);
  std::string message;
  CLI::App& echo = *demo.add_subcommand("echo", "Prints a message");
  echo.add_option("message", message, "What to print")->required();
  echo.callback([&] { std::cout << message << '\n'; });
  demo.add_subcommand("context", "Prints the working directory and the credential")->callback([] {
    auto [cwd, credentials] = command_context();
    std::cout << "cwd=" << cwd << " token=" << credentials["TOKEN"] << '\n';
  });

  plugin.add(cli_tool("demo_cli", "Runs the demo command tree", demo));
  return plugin.run(argc, argv, {.dialect = Dialect::executa});
}
