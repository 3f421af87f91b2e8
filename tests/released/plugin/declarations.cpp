#include "declarations/checks.hpp"

// checks.hpp says how to read this file.

#include "plugboard/sdk/agent_bootstrap.hpp"
void sdk_agent_bootstrap_hpp() {
  using namespace sdk;
  static_assert(aggregate<sdk::AgentOptions>(FIELD(command, vector<string>),
                                             FIELD(start_timeout, std::chrono::steady_clock::duration),
                                             FIELD(call_timeout, std::chrono::steady_clock::duration)));
  function<int(const AgentOptions&)>(&sdk::run_agent_bootstrap);
}

#include "plugboard/sdk/plugin.hpp"
void sdk_plugin_hpp() {
  using namespace sdk;
  static_assert(same_as<sdk::Json, nlohmann::json>);
  static_assert(std::derived_from<sdk::Error, std::runtime_error>);
  static_assert(same_as<decltype(Error::code), int>);
  static_assert(same_as<decltype(Error::data), Json>);
  constructor<sdk::Error, int, const string&, Json>();
  constructor<sdk::Error, int, const string&>();
  static_assert(std::derived_from<sdk::InvalidArguments, Error>);
  constructor<sdk::InvalidArguments, const string&, Json>();
  constructor<sdk::InvalidArguments, const string&>();
  static_assert(std::derived_from<sdk::ToolFailure, Error>);
  constructor<sdk::ToolFailure, const string&, Json>();
  constructor<sdk::ToolFailure, const string&>();
  static_assert(std::derived_from<sdk::HostError, Error>);
  static_assert(std::derived_from<sdk::OutcomeUnknown, std::runtime_error>);
  enumerators(sdk::LogLevel::debug, sdk::LogLevel::info, sdk::LogLevel::warn, sdk::LogLevel::error);
  static_assert(same_as<sdk::Handler, std::function<Json(Call&)>>);
  static_assert(aggregate<Context::Identity>(FIELD(extension_id, string), FIELD(extension_path, fs::path),
                                             FIELD(storage_path, fs::path), FIELD(session_id, string)));
  method<const Context::Identity&() const>(&Context::identity);
  method<std::stop_token() const>(&Context::shutdown_signal);
  method<void(LogLevel, string_view)>(&Context::log);
  method<void(std::function<void()>)>(&Context::subscribe);
  method<void(const string&, Handler)>(&Context::register_handler);
  method<bool(const string&, const Json&)>(&Context::notify);
  method<Json(const string&, const Json&)>(&Context::ask_host);
  static_assert(std::has_virtual_destructor_v<sdk::Context>);
  struct LeastContext : sdk::Context {
    const Identity& identity() const override { std::terminate(); }
    std::stop_token shutdown_signal() const override { std::terminate(); }
    void log(LogLevel, string_view) override { std::terminate(); }
    void subscribe(std::function<void()>) override { std::terminate(); }
    void register_handler(const string&, Handler) override { std::terminate(); }
    bool notify(const string&, const Json&) override { std::terminate(); }
    Json ask_host(const string&, const Json&) override { std::terminate(); }
  };
  constructor<LeastContext>();
  static_assert(same_as<decltype(Call::plugin), Context&>);
  static_assert(same_as<decltype(Call::arguments), const Json>);
  static_assert(same_as<decltype(Call::context), const Json>);
  static_assert(same_as<decltype(Call::text), optional<string>>);
  constructor<sdk::Call, Context&, Json, Json>();
  method<optional<string>(const string&) const>(&Call::credential);
  method<Json(const string&, Json) const>(&Call::ask_host);
  enumerators(sdk::Type::string, sdk::Type::integer, sdk::Type::number, sdk::Type::boolean, sdk::Type::array,
              sdk::Type::object);
  static_assert(aggregate<sdk::Parameter>(FIELD(name, string), FIELD(type, Type), FIELD(description, string),
                                          FIELD(required, bool), FIELD(default_value, Json),
                                          FIELD(choices, vector<Json>), FIELD(item_type, Type)));
  enumerators(FileTransport::Mode::threshold, FileTransport::Mode::always, FileTransport::Mode::never);
  static_assert(aggregate<sdk::FileTransport>(FIELD(mode, FileTransport::Mode), FIELD(threshold_bytes, size_t),
                                              FIELD(directory, fs::path), FIELD(prefix, string)));
  static_assert(aggregate<sdk::Tool>(
      FIELD(name, string), FIELD(description, string), FIELD(parameters, vector<Parameter>), FIELD(handler, Handler),
      FIELD(title, string), FIELD(input_schema, Json), FIELD(output_schema, Json), FIELD(annotations, Json),
      FIELD(timeout, optional<std::chrono::seconds>), FIELD(file_transport, FileTransport), FIELD(one_at_a_time, bool),
      FIELD(in_own_process, std::function<int(const Json&)>)));
  static_assert(aggregate<sdk::Credential>(FIELD(name, string), FIELD(description, string), FIELD(required, bool)));
  static_assert(aggregate<sdk::Info>(FIELD(name, string), FIELD(version, string), FIELD(description, string),
                                     FIELD(display_name, string), FIELD(credentials, vector<Credential>),
                                     FIELD(host_capabilities, vector<string>), FIELD(one_at_a_time, bool)));
  enumerators(sdk::Dialect::ora_ipc, sdk::Dialect::ora, sdk::Dialect::webcodex, sdk::Dialect::executa);
  static_assert(aggregate<sdk::ServeOptions>(FIELD(dialect, Dialect), FIELD(one_shot, bool), FIELD(pretty, bool)));
  constructor<sdk::Plugin, Info>();
  method<void(Tool)>(&Plugin::add);
  method<void(std::function<void(Context&)>)>(&Plugin::on_activate);
  method<void(std::function<void()>)>(&Plugin::on_deactivate);
  method<void(std::function<void(const InvalidArguments&)>)>(&Plugin::on_invalid_arguments);
  method<int(const ServeOptions&)>(&Plugin::serve);
  method<int(int, char**, ServeOptions)>(&Plugin::run);
  static_assert(requires(Plugin& object, int argc, char** argv) { object.run(argc, argv); });
  constructor<sdk::HostError, int, const string&, Json>();
  constructor<sdk::HostError, int, const string&>();
  constructor<sdk::OutcomeUnknown, const string&>();
  method<int(const string&) const>(&Call::get<int>);
  method<int() const>(&Call::decode<int>);
  static_assert(copyable<Tool, Info>);
}

#include "plugboard/sdk/command.hpp"
void sdk_command_hpp() {
  using namespace sdk;
  static_assert(aggregate<sdk::CommandContext>(FIELD(cwd, string), FIELD(credentials, std::map<string, string>)));
  function<const CommandContext&()>(&sdk::command_context);
  enumerators(CommandReport::Kind::help, CommandReport::Kind::usage_error);
  static_assert(
      aggregate<sdk::CommandReport>(FIELD(kind, CommandReport::Kind), FIELD(message, string), FIELD(command, Json)));
  static_assert(same_as<sdk::Command, std::function<std::variant<int, CommandReport>(vector<string>)>>);
  function<Tool(string, string, Command)>(&sdk::command_tool);
  function<string()>(&sdk::take_command_marker);
}

#include "plugboard/sdk/cli.hpp"
void sdk_cli_hpp() {
  using namespace sdk;
  function<Tool(string, string, CLI::App&, std::function<int()>)>(&sdk::cli_tool);
  static_assert(requires(string name, string description, CLI::App& app) { sdk::cli_tool(name, description, app); });
}

#include "plugboard/sdk/definition.hpp"
void sdk_definition_hpp() {
  using namespace sdk;
  static_assert(std::derived_from<sdk::RegisteredTool, Tool>);
  static_assert(same_as<decltype(RegisteredTool::schema), Json>);
  method<Json(Json) const>(&RegisteredTool::checked);
  method<Json() const>(&RegisteredTool::as_webcodex_lists_it, &RegisteredTool::as_executa_lists_it);
  static_assert(aggregate<sdk::Definition>(
      FIELD(info, Info), FIELD(tools, std::map<string, RegisteredTool>), FIELD(activate, std::function<void(Context&)>),
      FIELD(deactivate, std::function<void()>), FIELD(refuse, std::function<void(const InvalidArguments&)>)));
  method<void(Tool)>(&Definition::add);
  method<const RegisteredTool*(const string&) const>(&Definition::find);
  method<Json() const>(&Definition::webcodex_list);
  static_assert(requires(Tool tool, Json schema) { RegisteredTool{tool, schema}; });
}

#include "plugboard/sdk/dialects.hpp"
void sdk_dialects_hpp() {
  using namespace sdk;
  static_assert(aggregate<sdk::Service>(FIELD(definition, const Definition&), FIELD(options, const ServeOptions&),
                                        FIELD(loop, EventLoop&), FIELD(streams, process::ProtocolStreams)));
  function<int(Service)>(&sdk::serve_ora_ipc);
  function<int(Service)>(&sdk::serve_ora);
  function<int(Service)>(&sdk::serve_webcodex);
  function<int(Service)>(&sdk::serve_executa);
}

#include "plugboard/sdk/json.hpp"
void sdk_json_hpp() {
  using namespace sdk;
  function<Json(wire::JsonView)>(&sdk::to_tree);
  function<string(const Json&, int)>(&sdk::to_text);
  static_assert(requires(const Json& json) { sdk::to_text(json); });
}

#include "plugboard/sdk/server.hpp"
void sdk_server_hpp() {
  using namespace sdk;
  static_assert(aggregate<Server::Ending>(FIELD(on_input_ended, std::function<void()>),
                                          FIELD(clean_up, std::function<void(std::function<void()>)>),
                                          FIELD(time_for_last_requests, Duration)));
  method<int(Server::Ending)>(&Server::run);
  method<void(string_view, string_view)>(&Server::respond, &Server::respond_error);
  method<void(string)>(&Server::respond_with_line);
  method<void()>(&Server::leave_unanswered);
  method<rpc::Connection&()>(&Server::connection);
  method<bool() const>(&Server::is_far_ahead);
  method<void(std::function<void()>)>(&Server::when_drained);
  static_assert(std::has_virtual_destructor_v<sdk::Server>);
  struct LeastServer : sdk::Server {
    using Server::Server;
    void on_request(const wire::Envelope&) override { std::terminate(); }
    static void protected_members() {
      method<void(const wire::Envelope&)>(&LeastServer::on_notification);
      method<void(const wire::Envelope&, int, string_view)>(&LeastServer::refuse);
      method<void()>(&LeastServer::exit_now, &LeastServer::stop_reading);
      method<void(std::function<void()>)>(&LeastServer::clean_up);
    }
  };
  constructor<LeastServer, EventLoop&, process::ProtocolStreams, const rpc::Protocol&>();
  LeastServer::protected_members();
  struct OverridingServer : sdk::Server {
    void on_notification(const wire::Envelope&) override = 0;
  };
}

#include "plugboard/sdk/ora_ipc_server.hpp"
void sdk_ora_ipc_server_hpp() {
  using namespace sdk;
  static_assert(std::derived_from<sdk::OraIpcServer, Server>);
  static_assert(std::has_virtual_destructor_v<sdk::OraIpcServer>);
  struct LeastOraIpcServer : sdk::OraIpcServer {
    using OraIpcServer::OraIpcServer;
    void serve(const wire::Envelope&) override { std::terminate(); }
    static void protected_members() {
      method<void(wire::JsonView)>(&LeastOraIpcServer::on_initialize);
      method<void(std::function<void(string_view)>)>(&LeastOraIpcServer::activate);
    }
  };
  constructor<LeastOraIpcServer, EventLoop&, process::ProtocolStreams>();
  LeastOraIpcServer::protected_members();
  struct OverridingOraIpcServer : sdk::OraIpcServer {
    void on_initialize(wire::JsonView) override = 0;
    void activate(std::function<void(string_view)>) override = 0;
  };
}

#include "plugboard/sdk/runner.hpp"
void sdk_runner_hpp() {
  using namespace sdk;
  enumerators(Ending::Kind::value, Ending::Kind::tool_failure, Ending::Kind::error);
  static_assert(aggregate<sdk::Ending>(FIELD(kind, Ending::Kind), FIELD(value, Json), FIELD(text, optional<string>),
                                       FIELD(code, int)));
  method<string() const>(&Ending::error);
  static_assert(same_as<Runner::EndingHandler, std::function<void(Ending)>>);
  static_assert(std::derived_from<sdk::Runner, Context>);
  static_assert(same_as<decltype(Runner::obstacle_to_request), std::function<optional<string>(const string&)>>);
  static_assert(same_as<decltype(Runner::can_notify), bool>);
  constructor<sdk::Runner, EventLoop&, Server&, const Definition&>();
  method<void(const RegisteredTool&, wire::JsonView, wire::JsonView, Runner::EndingHandler)>(&Runner::call);
  method<bool(const string&, wire::JsonView, Runner::EndingHandler)>(&Runner::call_handler);
  method<void(Runner::EndingHandler)>(&Runner::activate);
  method<int()>(&Runner::serve);
  method<void(Runner::Identity)>(&Runner::set_identity);
  method<const Runner::Identity&() const>(&Runner::identity);
  method<std::stop_token() const>(&Runner::shutdown_signal);
  method<void(LogLevel, string_view)>(&Runner::log);
  method<void(std::function<void()>)>(&Runner::subscribe);
  method<void(const string&, Handler)>(&Runner::register_handler);
  method<bool(const string&, const Json&)>(&Runner::notify);
  method<Json(const string&, const Json&)>(&Runner::ask_host);
  function<Runner::EndingHandler(Server&, const wire::Envelope&)>(&sdk::plain_answer);
}
