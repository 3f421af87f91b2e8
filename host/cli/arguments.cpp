#include "plugboard/cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "plugboard/cli/option_groups.hpp"
#include "plugboard/cli/settings_file.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/process/command_line.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/process/usage.hpp"
#include "plugboard/rpc/credential_option.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::cli {
namespace {

using process::examples;

CLI::Validator is_dialect() {
  const std::vector<std::string_view> names = dialects::dialect_names();
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

bool is_path_setting(std::string_view key, std::string_view value) {
  if (key == "mcp-plugin") return process::has_folder(value);
  return key == "data-dir" || key == "runner-toml" || key == "mcp-config";
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, Command command, const std::string& name,
                      const std::string& about) {
  return *app.add_subcommand(name, about)->callback([&arguments, command] { arguments.command = command; });
}

CLI::App& add_serve(CLI::App& app, Arguments& arguments) {
  CLI::App& serve = add_command(app, arguments, Command::serve, "serve", "Serve the REST API");
  add_serve_options(serve, arguments.host, arguments.server, arguments.log);
  add_http_gateway_options(serve, arguments.mcp);
  serve.footer(examples({"plugboard serve --autostart greeter", "plugboard serve --mcp --mcp-config .mcp.json",
                         "plugboard serve --config serve.toml"}));
  return serve;
}

void add_mcp(CLI::App& app, Arguments& arguments) {
  CLI::App& mcp =
      add_command(app, arguments, Command::mcp, "mcp", "Be an MCP server on stdio, with the tools of plugins");
  mcp.add_option("plugin", arguments.mcp.plugins, "Ids or folders (default: all that have tools)");
  add_gateway_options(mcp, arguments.mcp.options);
  add_trace_option(mcp, arguments.host);
  add_plugin_options(mcp, arguments.host);
  add_log_options(mcp, arguments.log);
  add_call_limits(mcp, arguments.host);
  mcp.footer(examples({"plugboard mcp ./greeter", "plugboard mcp --mcp-config .mcp.json --hide 'delete_*'"}));
}

void add_scan(CLI::App& app, Arguments& arguments) {
  CLI::App& scan =
      add_command(app, arguments, Command::scan, "scan", "List the plugins, and what is wrong with any manifest");
  add_plugin_sources(scan, arguments.host);
  scan.add_flag("--json", arguments.scans_as_json, "Print what GET /api/plugins/scan gives");
  scan.footer(examples({"plugboard scan", "plugboard scan --mcp-config .mcp.json --json"}));
}

void add_call(CLI::App& app, Arguments& arguments) {
  CLI::App& call =
      add_command(app, arguments, Command::call, "call", "Start a plugin, make one call and print the result");
  call.add_option("plugin", arguments.call.plugin, "A plugin's id, or its folder")->required();
  call.add_option("name", arguments.call.method, "The method or tool to call; with none, the tools are listed");
  call.add_flag("--method", arguments.call.as_method, "It is a method, such as health, though the plugin has tools");
  call.add_option("params", arguments.call.params, "JSON, or - to read it from stdin");
  rpc::add_credential_option(call, arguments.call.credentials);
  add_trace_option(call, arguments.host);
  add_plugin_options(call, arguments.host);
  call.footer(examples({"plugboard call greeter", R"(plugboard call --trace greeter greet '{"who": "world"}')"}));
}

void add_prompt(CLI::App& app, Arguments& arguments) {
  CLI::App& prompt = add_command(app, arguments, Command::prompt, "prompt",
                                 "Start an agent, send one prompt and print the answer as it comes");
  prompt.add_option("plugin", arguments.prompt.plugin, "A plugin's id, or its folder")->required();
  prompt.add_option("text", arguments.prompt.text, "The prompt, or - to read it from stdin")->required();
  prompt.add_option("--cwd", arguments.prompt.cwd, "The session's working directory")->check(CLI::ExistingDirectory);
  prompt.add_flag("--json", arguments.prompt.as_json, "Print the lines that the /prompt route gives");
  add_trace_option(prompt, arguments.host);
  add_plugin_options(prompt, arguments.host);
  add_permission_options(prompt, arguments.host);
  prompt.footer(examples(
      {"plugboard prompt demo.agent Hello", "plugboard prompt --permissions reject demo.agent - < question.txt"}));
}

void add_inspect(CLI::App& app, Arguments& arguments) {
  CLI::App& inspect = add_command(app, arguments, Command::inspect, "inspect",
                                  "Open a page on one plugin, to call it and see its messages");
  InspectArguments& own = arguments.inspect;
  inspect.add_option("plugin", own.plugin, "A plugin's id, or its folder; or put its command after --");
  inspect.add_option("--dialect", own.dialect, "Needed for a command; a manifest gives it")->check(is_dialect());
  inspect.add_option("--port", own.port, "On loopback (default: a free one)");
  inspect.add_flag_callback("--no-open", [&own] { own.opens_browser = false; }, "Only print the address");
  add_plugin_options(inspect, arguments.host);
  add_permission_options(inspect, arguments.host);
  inspect.footer(examples({"plugboard inspect greeter", "plugboard inspect --dialect mcp -- python3 server.py"}));
}

void add_new(CLI::App& app, Arguments& arguments) {
  CLI::App& create = add_command(app, arguments, Command::create, "new", "Write a working plugin to start from");
  NewArguments& own = arguments.create;
  create.add_option("dialect", own.dialect, "The protocol that it speaks")->required()->check(is_dialect());
  const auto set_folder = [&own](const std::string& path) { own.folder = path; };
  create.add_option_function<std::string>("name", set_folder, "Its folder, whose name is its id")->required();
  const auto add_language = [&](const std::string& name, Language language, const std::string& help) {
    return create.add_flag_callback(name, [&own, language] { own.language = language; }, help);
  };
  CLI::Option* const python = add_language("--python", Language::python, "In Python, not C++");
  CLI::Option* const typescript = add_language("--typescript", Language::typescript, "In TypeScript, not C++");
  python->excludes(typescript);
  create.footer(examples({"plugboard new mcp weather --python", "plugboard new executa notes --typescript"}));
}

void warn_of_unused_timeout(const CLI::App& command, const Arguments& arguments) {
  const CLI::Option* const timeout = command.get_option_no_throw("--permission-timeout");
  if (timeout && timeout->count() > 0 && arguments.host.permissions != runtime::PermissionPolicy::ask)
    complain("--permission-timeout has no effect, since --permissions answers at once", 0);
}

}  // namespace

std::variant<Arguments, int> read_arguments(int argc, char** argv) {
  CLI::App app("Hosts JSON-RPC plugins and ACP agents.", "plugboard");
  process::read_only_dashes_as_options(app);
  app.set_version_flag("--version", "plugboard " + std::string(version()));
  // CLI11 prints the text of that exception, and nothing else runs.
  app.add_flag_callback(
      "--prefix", [] { throw CLI::CallForVersion(process::own_folder().parent_path().string(), 0); },
      "Print the folder in which Plugboard is installed, whose share/ has the examples and the manual");
  app.require_subcommand(0, 1);
  Arguments arguments;
  CLI::App& serve = add_serve(app, arguments);
  const auto settings = SettingsFile::add_to(serve, is_path_setting);
  add_mcp(app, arguments);
  add_scan(app, arguments);
  add_call(app, arguments);
  add_prompt(app, arguments);
  add_inspect(app, arguments);
  add_new(app, arguments);
  app.footer(examples({"plugboard new mcp weather --python", R"(plugboard call weather greet '{"who": "world"}')"}) +
             "\nEach subcommand has its own --help. To check a plugin, run plugboard-check.");

  const std::string_view first_word = argc > 1 ? argv[1] : "";
  if (first_word == "inspect") {
    process::SplitCommandLine split = process::split_at_dashes(argc, argv);
    argc = split.own_count;
    arguments.inspect.command = std::move(split.command);
  }
  // CLI11 reads a --config only for the command that it is asked to parse.
  const bool is_serving = first_word == "serve";
  try {
    if (is_serving) {
      serve.name("plugboard serve")->parse(argc - 1, argv + 1);
    } else {
      app.parse(argc, argv);
      // Only now, since CLI11 would say this in place of naming a word that it does not know.
      if (app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
    }
  } catch (const CLI::ParseError& error) {
    if (const auto in_file = settings->locate(error)) return complain(*in_file, kCouldNotRun);
    return process::print_usage(is_serving ? serve : app, error);
  } catch (const dialects::ConfigError& error) {
    return complain(error.what(), kCouldNotRun);
  }
  arguments.serves_mcp = serve.count("--mcp") > 0;
  warn_of_unused_timeout(is_serving ? serve : *app.get_subcommands().front(), arguments);
  return arguments;
}

}  // namespace plugboard::cli
