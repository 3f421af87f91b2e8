#include <algorithm>

#include <CLI/CLI.hpp>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/log.hpp"
#include "plugboard/cli/settings_file.hpp"
#include "plugboard/dialects/mcp/dialect.hpp"
#include "plugboard/dialects/webcodex/dialect.hpp"
#include "plugboard/gateway/names.hpp"
#include "plugboard/http/origins.hpp"
#include "plugboard/process/usage.hpp"
#include "plugboard/rpc/credential_option.hpp"
#include "plugboard/rpc/trace.hpp"
#include "plugboard/wire/version.hpp"

namespace {

using namespace plugboard;

template <typename Target>
void add_seconds(CLI::App& command, const std::string& name, Target& target, const std::string& help) {
  const auto set = [name, &target](double seconds) {
    if (!(seconds > 0 && seconds <= kMaxSeconds))
      throw CLI::ValidationError(name, "must be seconds above 0, up to a year");
    target = from_seconds(seconds);
  };
  command.add_option_function<double>(name, set, help)->type_name("SECONDS");
}

void add_limit(CLI::App& command, const std::string& name, std::size_t& target, const std::string& help) {
  CLI::Option* const option = command.add_option(name, target, help)
                                  ->capture_default_str()
                                  ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 40).description(""))
                                  ->type_name("N")
                                  ->group("Limits");
  if (name.ends_with("-bytes")) option->transform(CLI::AsSizeValue(false).description(""))->type_name("BYTES");
}

template <typename Enum>
void add_choice(CLI::App& command, const std::string& name, Enum& target, const std::vector<std::string>& words,
                const std::string& help) {
  const auto set = [&target, words](const std::string& word) {
    target = static_cast<Enum>(std::ranges::find(words, word) - words.begin());
  };
  command.add_option_function<std::string>(name, set, help)->check(CLI::IsMember(words));
}

CLI::Validator is_dialect() {
  const std::vector<std::string_view> names = dialects::dialect_names();
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

void add_plugin_sources(CLI::App& command, runtime::HostOptions& options) {
  command
      .add_option_function<std::string>(
          "--data-dir", [&options](const std::string& folder) { options.data_dir = folder; },
          "The folder with plugins/ and plugin-data/ (default: .data)")
      ->envname("ORA_DATA_DIR");
  command
      .add_option_function<std::string>(
          "--runner-toml",
          [&options](const std::string& file) {
            options.plugin_lists.push_back({file, dialects::webcodex::read_runner_toml});
          },
          "A WebCodex Runner's configuration, whose providers become plugins")
      ->check(CLI::ExistingFile);
  command
      .add_option_function<std::vector<std::string>>(
          "--mcp-config",
          [&options](const std::vector<std::string>& files) {
            for (const std::string& file : files)
              options.plugin_lists.push_back({file, dialects::mcp::read_client_config});
          },
          "An MCP client's configuration, whose servers become plugins; may be repeated")
      ->allow_extra_args(false)
      ->check(CLI::ExistingFile);
}

void add_plugin_options(CLI::App& command, runtime::HostOptions& options) {
  add_plugin_sources(command, options);
  add_seconds(command, "--call-timeout", options.timeouts.call, "For each call (default: the dialect's)");
  add_seconds(command, "--start-timeout", options.timeouts.start,
              "For each step of a handshake (default: --call-timeout if given, else the dialect's)");
  add_seconds(command, "--stop-timeout", options.timeouts.stop,
              "For each stage of stopping a plugin (default: the dialect's)");
  command
      .add_option_function<std::vector<std::string>>(
          "--inherit-env", [&options](const std::vector<std::string>& names) { options.inherited_variables = names; },
          "Let plugins inherit only these variables (default: all but PLUGBOARD_*)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("NAME,...");
}

void add_trace_option(CLI::App& command, runtime::HostOptions& options) {
  const auto print_entry = [](const std::string& /*instance_id*/, const rpc::Traffic& entry) {
    process::print_aside(rpc::trace_lines(entry, rpc::kSideNames[static_cast<std::size_t>(entry.from)]));
  };
  command.add_flag_callback(
      "--trace", [&options, print_entry] { options.on_traffic = print_entry; },
      "Print each message on stderr as it passes");
}

void add_permission_options(CLI::App& command, runtime::HostOptions& options) {
  add_choice(command, "--permissions", options.permissions, {"ask", "allow", "reject"},
             "How an agent's permission requests are answered (default: ask)");
  add_seconds(command, "--permission-timeout", options.permission_timeout,
              "An unanswered permission request is rejected after this (default: 300)");
}

void add_log_options(CLI::App& command, cli::LogOptions& log) {
  add_choice(command, "--log-level", log.level, {"debug", "info", "warning", "error"}, "For stderr (default: info)");
  add_choice(command, "--log-format", log.format, {"text", "json"}, "One line for each entry (default: text)");
}

void add_call_limits(CLI::App& command, runtime::HostOptions& host) {
  command
      .add_option("--max-memory", host.max_memory, "Bodies, replies, queues and event logs together (default: 512MiB)")
      ->check(CLI::Range(std::int64_t{1} << 20, std::int64_t{1} << 50).description(""))
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("BYTES")
      ->group("Limits");
  add_limit(command, "--max-calls", host.connection.max_calls, "Calls in flight on one instance");
  add_limit(command, "--max-queued-bytes", host.connection.max_queued_bytes, "Input that one plugin has not read yet");
  add_limit(command, "--max-stream-bytes", host.streams.max_bytes, "Events that one stream's reader has not taken yet");
}

void add_gateway_options(CLI::App& command, gateway::Options& options) {
  command.add_option("--offer", options.offered, "Offer only the tools whose names fit; may be repeated")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  command.add_option("--hide", options.hidden, "Do not offer the tools whose names fit; may be repeated")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  command.add_option("--max-name-length", options.max_name_length, "A longer name of a tool or prompt is shortened")
      ->capture_default_str()
      ->check(CLI::Range(gateway::kShortestNameLimit, gateway::kLongestNameLimit).description(""))
      ->type_name("N");
  add_seconds(command, "--list-timeout", options.list_timeout,
              "A list leaves out a plugin that takes longer (default: 5)");
  add_seconds(command, "--question-timeout", options.question_timeout,
              "For a client to answer a plugin's question (default: 300)");
}

CLI::Option* add_http_gateway_options(CLI::App& serve, cli::McpArguments& mcp) {
  const std::size_t others = serve.get_options().size();
  CLI::Option* const is_on =
      serve.add_flag("--mcp")->description("Serve the plugins' tools to MCP clients, at /mcp")->group("MCP");
  serve.add_option("--mcp-plugin", mcp.plugins, "Offer only this plugin, an id or a folder; may be repeated")
      ->allow_extra_args(false)
      ->type_name("PLUGIN");
  serve.add_flag("--bare-names", mcp.options.bare_names,
                 "With one --mcp-plugin: name its tools TOOL, not PLUGIN__TOOL");
  add_gateway_options(serve, mcp.options);
  add_seconds(serve, "--session-timeout", mcp.options.session_timeout,
              "An idle session ends after this (default: 1800)");
  add_limit(serve, "--max-sessions", mcp.options.max_sessions, "Sessions of legacy clients at once");
  const std::vector<CLI::Option*> all = serve.get_options();
  for (std::size_t index = others + 1; index < all.size(); ++index) all[index]->group("MCP")->needs(is_on);
  return is_on;
}

void add_serve_options(CLI::App& serve, runtime::HostOptions& host, http::ServerOptions& server, cli::LogOptions& log) {
  serve.add_option("--host", server.host, "The address to listen on; any but loopback needs a token")
      ->envname("ORA_HOST")
      ->capture_default_str();
  serve.add_option("--port", server.port, "0 picks a free one")->envname("ORA_PORT")->capture_default_str();
  serve.add_option("--token", server.token, "Clients must send it as Authorization: Bearer TOKEN")
      ->envname("PLUGBOARD_TOKEN");
  serve.add_option("--allow-host", server.allowed_hosts, "A further name that clients may use in Host")
      ->allow_extra_args(false);
  serve
      .add_option("--allow-origin", server.allowed_origins, "Let web pages of this origin use the API; may be repeated")
      ->allow_extra_args(false)
      ->check([](const std::string& text) {
        const auto origin = http::read_origin(text);
        return origin ? "" : origin.failure().message;
      })
      ->type_name("ORIGIN");
  serve.add_option("--autostart", host.autostart, "Start the plugin with this id at once; may be repeated")
      ->allow_extra_args(false)
      ->type_name("PLUGIN");
  add_plugin_options(serve, host);
  add_permission_options(serve, host);
  add_seconds(serve, "--login-timeout", host.login_timeout,
              "For an agent's authenticate, which may wait for a person (default: 300)");
  add_log_options(serve, log);
  add_seconds(serve, "--client-timeout", server.client_timeout,
              "For a client to send a request, read on, or stay idle (default: 60)");
  add_seconds(serve, "--keep-alive", server.keep_alive,
              "The longest silence in a stream of server-sent events (default: 15)");
  add_seconds(serve, "--stream-patience", host.streams.patience,
              "How long a stream's reader may stay over --max-stream-bytes (default: 1)");
  add_limit(serve, "--max-instances", host.max_instances, "Instances alive at once");
  add_call_limits(serve, host);
  add_seconds(serve, "--turn-retention", host.turns.retention,
              "How long a detached turn is kept after its end (default: 3600)");
  add_limit(serve, "--max-turns", host.turns.max_ended, "Detached turns that are kept after their end");
  add_limit(serve, "--max-turn-bytes", host.turns.max_bytes, "Events that are kept of one detached turn");
  add_limit(serve, "--max-body-bytes", server.max_body_bytes, "The body of one request");
  add_limit(serve, "--max-connections", server.max_connections, "Client connections open at once");
}

void add_inspect_options(CLI::App& inspect, cli::InspectArguments& arguments) {
  inspect.add_option("plugin", arguments.plugin, "A plugin's id, or its folder; or put its command after --");
  inspect.add_option("--dialect", arguments.dialect, "Needed for a command; a manifest gives it")->check(is_dialect());
  inspect.add_option("--port", arguments.port, "On loopback (default: a free one)");
  inspect.add_flag_callback("--no-open", [&arguments] { arguments.opens_browser = false; }, "Only print the address");
  inspect.footer("Examples:\n  plugboard inspect my-plugin/\n\n  plugboard inspect --dialect mcp -- node server.js");
}

bool is_path_setting(std::string_view key, std::string_view value) {
  if (key == "mcp-plugin") return value.find('/') != std::string_view::npos;
  return key == "data-dir" || key == "runner-toml" || key == "mcp-config";
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Hosts JSON-RPC plugins and ACP agents.", "plugboard");
  app.set_version_flag("--version", "plugboard " + std::string(version()));
  app.require_subcommand(0, 1);
  app.footer("To check a plugin, run plugboard-check.");
  runtime::HostOptions host;

  http::ServerOptions server;
  cli::LogOptions log;
  CLI::App& serve = *app.add_subcommand("serve", "Serve the REST API");
  add_serve_options(serve, host, server, log);
  cli::McpArguments mcp_arguments;
  const CLI::Option& serves_mcp = *add_http_gateway_options(serve, mcp_arguments);
  const auto settings = cli::SettingsFile::add_to(serve, is_path_setting);

  CLI::App& mcp = *app.add_subcommand("mcp", "Be an MCP server on stdio, with the tools of plugins");
  mcp.add_option("plugin", mcp_arguments.plugins, "Ids or folders (default: all that have tools)");
  add_gateway_options(mcp, mcp_arguments.options);
  add_trace_option(mcp, host);
  add_plugin_options(mcp, host);
  add_log_options(mcp, log);
  add_call_limits(mcp, host);

  bool scan_as_json = false;
  CLI::App& scan = *app.add_subcommand("scan", "List the plugins, and what is wrong with any manifest");
  add_plugin_sources(scan, host);
  scan.add_flag("--json", scan_as_json, "Print what GET /api/plugins/scan gives");

  cli::CallArguments call_arguments;
  CLI::App& call = *app.add_subcommand("call", "Start a plugin, make one call and print the result");
  call.add_option("plugin", call_arguments.plugin, "A plugin's id, or its folder")->required();
  call.add_option("name", call_arguments.method, "The method or tool to call; with none, the tools are listed");
  call.add_flag("--method", call_arguments.as_method, "It is a method, such as health, though the plugin has tools");
  call.add_option("params", call_arguments.params, "JSON, or - to read it from stdin");
  rpc::add_credential_option(call, call_arguments.credentials);
  add_trace_option(call, host);
  add_plugin_options(call, host);

  cli::PromptArguments prompt_arguments;
  CLI::App& prompt = *app.add_subcommand("prompt", "Start an agent, send one prompt and print the answer as it comes");
  prompt.add_option("plugin", prompt_arguments.plugin, "A plugin's id, or its folder")->required();
  prompt.add_option("text", prompt_arguments.text, "The prompt, or - to read it from stdin")->required();
  prompt.add_option("--cwd", prompt_arguments.cwd, "The session's working directory")->check(CLI::ExistingDirectory);
  prompt.add_flag("--json", prompt_arguments.as_json, "Print the lines that the /prompt route gives");
  add_trace_option(prompt, host);
  add_plugin_options(prompt, host);
  add_permission_options(prompt, host);

  cli::InspectArguments inspect_arguments;
  CLI::App& inspect = *app.add_subcommand("inspect", "Open a page on one plugin, to call it and see its messages");
  add_inspect_options(inspect, inspect_arguments);
  add_plugin_options(inspect, host);
  add_permission_options(inspect, host);

  cli::NewArguments new_arguments;
  CLI::App& create = *app.add_subcommand("new", "Write a working plugin to start from");
  create.add_option("dialect", new_arguments.dialect, "The protocol that it speaks")->required()->check(is_dialect());
  create
      .add_option_function<std::string>(
          "name", [&](const std::string& path) { new_arguments.folder = path; }, "Its folder, whose name is its id")
      ->required();
  const auto add_language = [&](const std::string& name, cli::Language language, const std::string& help) {
    return create.add_flag_callback(name, [&new_arguments, language] { new_arguments.language = language; }, help);
  };
  add_language("--python", cli::Language::python, "In Python, not C++")
      ->excludes(add_language("--typescript", cli::Language::typescript, "In TypeScript, not C++"));

  // What follows -- is the plugin's own, even words that are subcommands here.
  if (argc > 1 && argv[1] == inspect.get_name()) {
    char** const end = argv + argc;
    char** const dashes = std::find(argv, end, std::string_view("--"));
    inspect_arguments.command.assign(std::min(dashes + 1, end), end);
    argc = static_cast<int>(dashes - argv);
  }
  // CLI11 reads a --config only for the command that it is asked to parse.
  const bool is_serving = argc > 1 && argv[1] == serve.get_name();
  CLI::App& outermost = is_serving ? *serve.name("plugboard serve") : app;
  try {
    outermost.parse(argc - (is_serving ? 1 : 0), argv + (is_serving ? 1 : 0));
    // Only now, since CLI11 would say this in place of naming a word that it does not know.
    if (!is_serving && app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
  } catch (const CLI::ParseError& error) {
    const auto in_file = settings->locate(error);
    return in_file ? cli::complain(*in_file, cli::kCouldNotRun) : process::print_usage(outermost, error);
  } catch (const dialects::ConfigError& error) {
    return cli::complain(error.what(), cli::kCouldNotRun);
  }
  const CLI::App& chosen = is_serving ? serve : *app.get_subcommands().front();
  const CLI::Option* const timeout = chosen.get_option_no_throw("--permission-timeout");
  if (timeout && timeout->count() > 0 && host.permissions != runtime::PermissionPolicy::ask)
    cli::complain("--permission-timeout has no effect, since --permissions answers at once", 0);
  try {
    if (create) return cli::create(new_arguments);
    if (scan) return cli::scan(host, scan_as_json);
    if (call) return cli::call(host, call_arguments);
    if (prompt) return cli::prompt(host, prompt_arguments);
    if (inspect) return cli::inspect(host, inspect_arguments);
    if (mcp) return cli::mcp(host, mcp_arguments, log);
    return cli::serve(host, server, log, serves_mcp ? std::optional(mcp_arguments) : std::nullopt);
  } catch (const process::OutputError& error) {
    return cli::complain(error.what(), cli::kFailed);
  } catch (const std::bad_alloc&) {
    return cli::complain("out of memory", cli::kFailed);
  } catch (const std::system_error& error) {
    return cli::complain(error.what(), cli::kCouldNotRun);
  }
}
