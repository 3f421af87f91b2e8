#include "plugboard/cli/option_groups.hpp"

#include <algorithm>

#include "plugboard/dialects/mcp/dialect.hpp"
#include "plugboard/dialects/webcodex/dialect.hpp"
#include "plugboard/gateway/names.hpp"
#include "plugboard/http/origins.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/rpc/trace.hpp"

namespace plugboard::cli {
namespace {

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

// `words` name the values of the enum, in their order.
template <typename Enum>
void add_choice(CLI::App& command, const std::string& name, Enum& target, const std::vector<std::string>& words,
                const std::string& help) {
  const auto set = [&target, words](const std::string& word) {
    target = static_cast<Enum>(std::ranges::find(words, word) - words.begin());
  };
  command.add_option_function<std::string>(name, set, help)->check(CLI::IsMember(words));
}

}  // namespace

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

void add_log_options(CLI::App& command, LogOptions& log) {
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

void add_http_gateway_options(CLI::App& serve, McpArguments& mcp) {
  const std::size_t earlier_options = serve.get_options().size();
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
  for (std::size_t index = earlier_options + 1; index < all.size(); ++index) all[index]->group("MCP")->needs(is_on);
}

void add_serve_options(CLI::App& serve, runtime::HostOptions& host, http::ServerOptions& server, LogOptions& log) {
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
  serve
      .add_option("--autostart", host.autostart,
                  "Start the plugin with this id in the data folder at once; may be repeated")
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

}  // namespace plugboard::cli
