#include "declarations/checks.hpp"

// checks.hpp says how to read this file.

#include "plugboard/dialects/agent.hpp"
void dialects_agent_hpp() {
  using namespace dialects;
  static_assert(aggregate<dialects::SessionUpdate>(FIELD(update, string)));
  static_assert(aggregate<dialects::PermissionRequest>(FIELD(permission_id, string), FIELD(permission, string)));
  static_assert(aggregate<dialects::Completed>(FIELD(stop_reason, string)));
  static_assert(aggregate<dialects::Error>(FIELD(failure, Failure)));
  method<std::int64_t() const>(&Error::code);
  method<string() const>(&Error::message);
  static_assert(same_as<dialects::TurnEvent, std::variant<SessionUpdate, PermissionRequest, Completed, Error>>);
  static_assert(same_as<dialects::TurnHandler, std::function<void(TurnEvent)>>);
  function<bool(const TurnEvent&)>(&dialects::ends_turn);
  function<string(const TurnEvent&)>(&dialects::to_json);
  function<TurnEvent(const Result<Reply>&)>(&dialects::last_event);
  static_assert(
      aggregate<dialects::AgentRequest>(FIELD(session_id, string), FIELD(method, string), FIELD(params, string)));
  function<Result<AgentRequest>(wire::JsonView)>(&AgentRequest::from_json);
  method<string() const>(&AgentRequest::to_json, &AgentRequest::target_session);
  function<AgentRequest(string, string_view)>(&AgentRequest::prompt);
  method<bool() const>(&AgentRequest::opens_turn);
  method<void(ReplyHandler)>(&Agent::connect);
  method<void(const AgentRequest&, TurnHandler, ReplyHandler)>(&Agent::forward);
  method<void(const string&, ReplyHandler)>(&Agent::cancel);
  method<void(const string&, const string&, string_view, ReplyHandler)>(&Agent::answer_permission);
  static_assert(std::has_virtual_destructor_v<dialects::Agent>);
  struct LeastAgent : dialects::Agent {
    void connect(ReplyHandler) override { std::terminate(); }
    void forward(const AgentRequest&, TurnHandler, ReplyHandler) override { std::terminate(); }
    void cancel(const string&, ReplyHandler) override { std::terminate(); }
    void answer_permission(const string&, const string&, string_view, ReplyHandler) override { std::terminate(); }
  };
  constructor<LeastAgent>();
  function<optional<rpc::Deadline>(const AgentRequest&, rpc::Deadline)>(&dialects::forward_deadline);
  function<rpc::Deadline(rpc::Deadline)>(&dialects::cancel_deadline);
  static_assert(is<string_view>(dialects::kCancelledOutcome, R"({"outcome":"cancelled"})"));
  function<Failure(string_view)>(&dialects::unknown_permission);
  function<Failure(string_view)>(&dialects::session_busy);
  static_assert(copyable<TurnEvent, AgentRequest>);
}

#include "plugboard/dialects/config.hpp"
void dialects_config_hpp() {
  using namespace dialects;
  static_assert(is<size_t>(dialects::kMaxConfigBytes, 1024 * 1024));
  static_assert(std::derived_from<dialects::ConfigError, std::runtime_error>);
  static_assert(same_as<decltype(ConfigError::file), fs::path>);
  static_assert(same_as<decltype(ConfigError::message), string>);
  constructor<dialects::ConfigError, const fs::path&, string_view, optional<wire::TextPosition>>();
  constructor<dialects::ConfigError, const fs::path&, string_view>();
  enumerators(Config::Syntax::json, Config::Syntax::json_with_comments, Config::Syntax::toml);
  static_assert(aggregate<Config::Source>(FIELD(file, fs::path), FIELD(json, string),
                                          FIELD(positions, std::map<size_t, wire::TextPosition>),
                                          FIELD(lines_before, size_t)));
  function<Config(const fs::path&, Config::Syntax)>(&Config::load);
  function<Config(string, Config::Syntax, const fs::path&)>(&Config::parse);
  function<Config(string, size_t, int, const fs::path&)>(&Config::parse_line);
  method<Config(string_view) const>(&Config::operator[]);
  method<bool() const>(&Config::operator bool, &Config::boolean);
  method<wire::JsonView() const>(&Config::json);
  method<const fs::path&() const>(&Config::file);
  method<string() const>(&Config::string, &Config::argument);
  method<string(string_view) const>(&Config::string_or);
  method<vector<string>() const>(&Config::arguments);
  method<size_t(const vector<string_view>&) const>(&Config::choice);
  method<bool(bool) const>(&Config::boolean_or);
  method<std::int64_t(std::int64_t, std::int64_t) const>(&Config::integer);
  method<Duration() const>(&Config::seconds);
  method<vector<Config>() const>(&Config::elements);
  method<vector<std::pair<string, Config>>() const>(&Config::members);
  method<void(const vector<string_view>&) const>(&Config::allow_only);
  method<void(wire::JsonKind) const>(&Config::expect);
  method<void(string_view) const>(&Config::fail);
  function<string(const fs::path&, size_t)>(&dialects::read_file);
  function<Config::Source(string_view, const fs::path&)>(&dialects::toml_to_json);
  static_assert(copyable<Config, ConfigError>);
}

#include "plugboard/dialects/manifest.hpp"
void dialects_manifest_hpp() {
  using namespace dialects;
  static_assert(aggregate<dialects::AgentMetadata>(FIELD(cli, string), FIELD(display_name, string),
                                                   FIELD(description, optional<string>)));
  static_assert(aggregate<dialects::Timeouts>(FIELD(start, optional<Duration>), FIELD(call, optional<Duration>),
                                              FIELD(stop, optional<Duration>)));
  static_assert(aggregate<dialects::RestartPolicy>(FIELD(max_restarts, int), FIELD(window, Duration),
                                                   FIELD(first_delay, Duration), FIELD(max_delay, Duration),
                                                   FIELD(success_resets_delay, bool), FIELD(on_next_call, bool)));
  static_assert(aggregate<dialects::Manifest>(
      FIELD(id, string), FIELD(dialect, const Dialect*), FIELD(command, vector<string>), FIELD(display_name, string),
      FIELD(version, string), FIELD(kind, string), FIELD(agent, optional<AgentMetadata>), FIELD(file, fs::path),
      FIELD(folder, fs::path), FIELD(entry, fs::path), FIELD(cwd, fs::path), FIELD(environment, process::Environment),
      FIELD(timeouts, Timeouts), FIELD(restart, optional<RestartPolicy>), FIELD(settings, std::any),
      FIELD(dormant, optional<string>)));
  method<process::Command(process::Environment) const>(&Manifest::launch_command);
  function<optional<Manifest>(const fs::path&)>(&dialects::read_manifest);
  function<Manifest(const Dialect&, vector<string>)>(&dialects::manifest_for_command);
  static_assert(same_as<PluginList::Reader, vector<Manifest> (*)(const fs::path&, vector<ConfigError>&)>);
  static_assert(aggregate<dialects::PluginList>(FIELD(file, fs::path), FIELD(read, PluginList::Reader)));
  function<Manifest(const fs::path&)>(&dialects::read_plugboard_toml);
  function<Manifest(const Dialect&, const Config&)>(&dialects::begin_manifest);
  function<bool(const fs::path&, const fs::path&)>(&dialects::lies_inside);
  function<fs::path(const fs::path&, const Config&)>(&dialects::file_inside);
  function<fs::path(const Manifest&)>(&dialects::entry_of);
  function<bool(const string&)>(&dialects::is_semantic_version);
  function<process::Environment(const Config&)>(&dialects::read_environment);
  function<string(const char*, const string&)>(&dialects::program_from);
  method<int() const>(&Manifest::settings_as<int>);
  static_assert(copyable<Manifest, PluginList>);
}

#include "plugboard/dialects/reverse_calls.hpp"
void dialects_reverse_calls_hpp() {
  using namespace dialects;
  static_assert(
      aggregate<dialects::ReverseCall>(FIELD(plugin_id, string), FIELD(method, string), FIELD(params, string)));
  static_assert(aggregate<dialects::ReverseAnswer>(FIELD(json, string), FIELD(is_error, bool)));
  function<ReverseAnswer(std::int64_t, string_view, string_view)>(&ReverseAnswer::error);
  static_assert(requires(std::int64_t code, string_view message) { ReverseAnswer::error(code, message); });
  method<string(string_view) const>(&ReverseAnswer::to);
  static_assert(same_as<dialects::ReverseResponder, std::function<void(ReverseAnswer)>>);
  static_assert(same_as<dialects::ReverseHandler, std::function<void(ReverseCall, ReverseResponder)>>);
  static_assert(same_as<dialects::ReverseHandlers, std::map<string, ReverseHandler, std::less<>>>);
  function<ReverseResponder(const shared_ptr<rpc::Peer>&, const wire::Envelope&)>(&dialects::responder_for);
  constructor<dialects::DiskQueue, EventLoop&>();
  method<void(const shared_ptr<rpc::Peer>&, const wire::Envelope&, std::function<ReverseAnswer(wire::JsonView)>)>(
      &DiskQueue::serve);
}

#include "plugboard/dialects/tools.hpp"
void dialects_tools_hpp() {
  using namespace dialects;
  static_assert(
      aggregate<dialects::ToolCall>(FIELD(tool, string), FIELD(arguments, string), FIELD(credentials, string)));
  method<const string&() const>(&Tools::catalogue);
  method<optional<Failure>(const ToolCall&) const>(&Tools::check);
  method<void(const ToolCall&, ReplyHandler)>(&Tools::call);
  method<bool(wire::JsonView) const>(&Tools::reports_failure);
  static_assert(std::has_virtual_destructor_v<dialects::Tools>);
  struct LeastTools : dialects::Tools {
    const string& catalogue() const override { std::terminate(); }
    optional<Failure> check(const ToolCall&) const override { std::terminate(); }
    void call(const ToolCall&, ReplyHandler) override { std::terminate(); }
    bool reports_failure(wire::JsonView) const override { std::terminate(); }
  };
  constructor<LeastTools>();
  function<optional<Failure>(const ToolCall&)>(&dialects::check_call_shape);
  function<Failure(string_view, string_view, wire::JsonView)>(&dialects::unknown_tool);
}

#include "plugboard/dialects/driver.hpp"
void dialects_driver_hpp() {
  using namespace dialects;
  enumerators(dialects::ActivateReason::manual_start, dialects::ActivateReason::lazy_invocation);
  enumerators(dialects::StopReason::manual_stop, dialects::StopReason::shutdown);
  static_assert(same_as<dialects::NotificationHandler, std::function<void(string_view, string_view)>>);
  static_assert(aggregate<dialects::DriverContext>(
      FIELD(loop, EventLoop&), FIELD(manifest, shared_ptr<const Manifest>), FIELD(process, rpc::Peer::Options),
      FIELD(command, std::function<process::Command()>), FIELD(start_deadline, rpc::Deadline),
      FIELD(call_deadline, rpc::Deadline), FIELD(stop_patience, Duration), FIELD(session_id, string),
      FIELD(storage, fs::path), FIELD(reverse_handlers, shared_ptr<const ReverseHandlers>),
      FIELD(on_notification, NotificationHandler), FIELD(on_ended, std::function<void(const Failure&)>)));
  enumerators(Driver::Retry::counted, Driver::Retry::uncounted, Driver::Retry::never);
  static_assert(std::derived_from<dialects::Driver, std::enable_shared_from_this<Driver>>);
  method<void(DoneHandler)>(&Driver::start);
  method<void(ActivateReason, DoneHandler)>(&Driver::activate);
  method<bool(string_view) const>(&Driver::is_lifecycle_method);
  method<void(string_view, string_view, ReplyHandler)>(&Driver::invoke);
  method<shared_ptr<Agent>()>(&Driver::agent);
  method<Tools*()>(&Driver::tools);
  method<RestartPolicy() const>(&Driver::restart_policy);
  method<Driver::Retry(const Failure&) const>(&Driver::retry_after);
  method<size_t() const>(&Driver::calls_in_flight, &Driver::queued_bytes);
  method<void(StopReason, std::function<void()>)>(&Driver::stop);
  method<void(std::function<void()>)>(&Driver::kill);
  method<void()>(&Driver::kill_now);
  method<process::Hold()>(&Driver::hold);
  method<int() const>(&Driver::pid);
  static_assert(std::has_virtual_destructor_v<dialects::Driver>);
  struct LeastDriver : dialects::Driver {
    using Driver::Driver;
    bool is_lifecycle_method(string_view) const override { std::terminate(); }
    void shake_hands(DoneHandler) override { std::terminate(); }
    static void protected_members() {
      method<rpc::Protocol() const>(&LeastDriver::protocol);
      method<rpc::Connection::Handlers()>(&LeastDriver::handlers);
      method<bool(const wire::Envelope&)>(&LeastDriver::pass_to_embedder);
      method<void(const wire::Envelope&)>(&LeastDriver::serve_by_embedder);
      method<void(StopReason, std::function<void()>)>(&LeastDriver::take_leave);
      method<vector<rpc::StopStage>() const>(&LeastDriver::usual_stop_stages);
      method<Result<shared_ptr<rpc::Peer>>(const rpc::Protocol&, rpc::Connection::Handlers) const>(&LeastDriver::spawn);
      method<void(ReplyHandler, Failure) const>(&LeastDriver::refuse);
      method<ReplyHandler(std::function<optional<Failure>(wire::JsonView)>, DoneHandler)>(&LeastDriver::checked);
      method<Failure(const wire::Finding&, string_view) const>(&LeastDriver::bad_handshake);
      static_assert(requires(LeastDriver& object, const wire::Finding& finding) { object.bad_handshake(finding); });
      method<const DriverContext&() const>(&LeastDriver::context);
      method<rpc::Peer&() const>(&LeastDriver::peer);
      method<rpc::Connection&() const>(&LeastDriver::connection);
      method<const shared_ptr<rpc::Peer>&() const>(&LeastDriver::shared_peer);
      method<shared_ptr<rpc::Connection>() const>(&LeastDriver::shared_connection);
      method<shared_ptr<LeastDriver>(LeastDriver*)>(&LeastDriver::shared<LeastDriver>);
    }
  };
  constructor<LeastDriver, DriverContext>();
  LeastDriver::protected_members();
  struct OverridingDriver : dialects::Driver {
    void start(DoneHandler) override = 0;
    void activate(ActivateReason, DoneHandler) override = 0;
    void invoke(string_view, string_view, ReplyHandler) override = 0;
    shared_ptr<Agent> agent() override = 0;
    dialects::Tools* tools() override = 0;
    RestartPolicy restart_policy() const override = 0;
    Retry retry_after(const Failure&) const override = 0;
    size_t calls_in_flight() const override = 0;
    void stop(StopReason, std::function<void()>) override = 0;
    void kill(std::function<void()>) override = 0;
    void kill_now() override = 0;
    process::Hold hold() override = 0;
    rpc::Protocol protocol() const override = 0;
    rpc::Connection::Handlers handlers() override = 0;
    void take_leave(StopReason, std::function<void()>) override = 0;
  };
  function<shared_ptr<Driver>(DriverContext)>(&dialects::make_driver<LeastDriver>);
  static_assert(std::copy_constructible<DriverContext>);
}

#include "plugboard/dialects/acp/client.hpp"
void dialects_acp_client_hpp() {
  using namespace dialects;
  using namespace acp;
  static_assert(std::derived_from<acp::Client, Agent>);
  static_assert(std::derived_from<acp::Client, std::enable_shared_from_this<Client>>);
  constructor<acp::Client, EventLoop&, rpc::Deadline, NotificationHandler>();
  method<rpc::Connection::Handlers()>(&Client::handlers);
  method<void(shared_ptr<rpc::Connection>)>(&Client::attach);
  method<void(rpc::Deadline, DoneHandler)>(&Client::initialize);
  method<void(ReplyHandler)>(&Client::connect);
  method<void(const AgentRequest&, TurnHandler, ReplyHandler)>(&Client::forward);
  method<void(const string&, ReplyHandler)>(&Client::cancel);
  method<void(const string&, const string&, string_view, ReplyHandler)>(&Client::answer_permission);
  method<void(const string&, const Failure&)>(&Client::abort_turn);
}

#include "plugboard/dialects/dialect.hpp"
void dialects_dialect_hpp() {
  using namespace dialects;
  static_assert(aggregate<dialects::Dialect>(
      FIELD(name, string_view), FIELD(protocol, const rpc::Protocol&), FIELD(default_kind, string_view),
      FIELD(timeouts, Timeouts), FIELD(make_driver, shared_ptr<Driver>(*)(DriverContext)),
      FIELD(manifest_file, string_view), FIELD(read_manifest, optional<Manifest>(*)(const fs::path&)),
      FIELD(read_settings, void (*)(const Config&, Manifest&)),
      FIELD(prepare_environment, void (*)(const Manifest&, process::Environment&))));
  function<std::span<const Dialect* const>()>(&dialects::all_dialects);
  function<vector<string_view>()>(&dialects::dialect_names);
  function<const Dialect*(string_view)>(&dialects::find_dialect);
}

#include "plugboard/dialects/acp/dialect.hpp"
void dialects_acp_dialect_hpp() {
  using namespace dialects;
  using namespace acp;
  function<const Dialect&()>(&acp::dialect);
}

#include "plugboard/dialects/acp/protocol.hpp"
void dialects_acp_protocol_hpp() {
  using namespace dialects;
  using namespace acp;
  static_assert(is<int>(acp::kProtocolVersion, 1));
  static_assert(is<int>(acp::kAuthenticationNeeded, -32000));
  static_assert(is<int>(acp::kResourceNotFound, -32002));
  static_assert(is<string_view>(acp::kNewSession, "session/new"));
  static_assert(is<string_view>(acp::kLoadSession, "session/load"));
  static_assert(is<string_view>(acp::kPrompt, "session/prompt"));
  static_assert(is<string_view>(acp::kCancel, "session/cancel"));
  static_assert(is<string_view>(acp::kUpdate, "session/update"));
  static_assert(is<string_view>(acp::kRequestPermission, "session/request_permission"));
  function<const rpc::Protocol&()>(&acp::protocol);
  function<string()>(&acp::initialize_params);
  function<string(string_view)>(&acp::new_session_params);
  function<string(string_view)>(&acp::text_content);
  enumerators(acp::Decision::allow, acp::Decision::reject);
  function<string(wire::JsonView, Decision)>(&acp::choose_outcome);
  function<string(wire::JsonView)>(&acp::selected_outcome);
  function<optional<string>(wire::JsonView, wire::JsonView)>(&acp::check_outcome);
}

#include "plugboard/dialects/executa/catalogue.hpp"
void dialects_executa_catalogue_hpp() {
  using namespace dialects;
  using namespace executa;
  static_assert(is<string_view>(executa::findings::kNotBare, "describe/bare-manifest"));
  static_assert(is<string_view>(executa::findings::kNoVersion, "describe/version"));
  static_assert(is<string_view>(executa::findings::kNoTools, "describe/has-tools"));
  static_assert(is<string_view>(executa::findings::kToolName, "describe/tool-name"));
  static_assert(is<string_view>(executa::findings::kToolDescription, "describe/tool-description"));
  static_assert(is<string_view>(executa::findings::kParametersNotArray, "describe/parameters-array"));
  static_assert(is<string_view>(executa::findings::kParameterShape, "describe/parameter-name-and-type"));
  static_assert(is<string_view>(executa::findings::kParameterDescription, "describe/parameter-description"));
  static_assert(
      aggregate<executa::Tool>(FIELD(timeout, optional<Duration>), FIELD(defaults, std::map<string, string>)));
  method<string(wire::JsonView) const>(&Tool::with_defaults);
  static_assert(aggregate<executa::Catalogue>(FIELD(tools, std::map<string, Tool>), FIELD(credentials, vector<string>),
                                              FIELD(json, string)));
  function<std::variant<Catalogue, wire::Finding>(wire::JsonView)>(&Catalogue::read);
}

#include "plugboard/dialects/executa/credentials.hpp"
void dialects_executa_credentials_hpp() {
  using namespace dialects;
  using namespace executa;
  function<string(string_view, string_view)>(&executa::credential_variable);
  function<std::map<string, string>(string_view, const vector<string>&, wire::JsonView)>(&executa::credentials_for);
}

#include "plugboard/dialects/executa/dialect.hpp"
void dialects_executa_dialect_hpp() {
  using namespace dialects;
  using namespace executa;
  static_assert(aggregate<executa::Settings>(FIELD(one_shot, bool), FIELD(pretty, bool),
                                             FIELD(initialize_timeout, Duration),
                                             FIELD(file_folders, optional<vector<fs::path>>)));
  function<const Dialect&()>(&executa::dialect);
  function<optional<Manifest>(const fs::path&)>(&executa::read_executa_json);
  function<void(const Config&, Manifest&)>(&executa::read_settings);
  function<void(const Manifest&, process::Environment&)>(&executa::prepare_environment);
}

#include "plugboard/dialects/executa/file_transport.hpp"
void dialects_executa_file_transport_hpp() {
  using namespace dialects;
  using namespace executa;
  static_assert(is<size_t>(executa::kSoftResponseBytes, 512 * 1024));
  static_assert(is<size_t>(executa::kMaxResponseFileBytes, 64 * 1024 * 1024));
  static_assert(aggregate<executa::FilePointer>(FIELD(peer, string), FIELD(method, string), FIELD(request_id, string),
                                                FIELD(plugin_cwd, fs::path), FIELD(file, string)));
  function<Result<Reply>(const FilePointer&, const vector<fs::path>&)>(&executa::collect);
}

#include "plugboard/dialects/executa/protocol.hpp"
void dialects_executa_protocol_hpp() {
  using namespace dialects;
  using namespace executa;
  static_assert(is<string_view>(executa::kProtocolVersion, "2.0"));
  static_assert(is<string_view>(executa::kInitialize, "initialize"));
  static_assert(is<string_view>(executa::kDescribe, "describe"));
  static_assert(is<string_view>(executa::kHealth, "health"));
  static_assert(is<string_view>(executa::kInvoke, "invoke"));
  static_assert(is<string_view>(executa::kFilePointer, "__file_transport"));
  function<const rpc::Protocol&()>(&executa::protocol);
  function<rpc::Protocol()>(&executa::plugin_protocol);
  function<string(bool)>(&executa::initialize_params);
  function<string_view(string_view)>(&executa::capability_for);
  function<ReverseAnswer(string_view, bool)>(&executa::refusal_of);
}

#include "plugboard/dialects/executa/storage.hpp"
void dialects_executa_storage_hpp() {
  using namespace dialects;
  using namespace executa;
  function<bool(string_view)>(&executa::is_storage_method);
  function<ReverseAnswer(const fs::path&, string_view, wire::JsonView)>(&executa::serve_storage);
}

#include "plugboard/dialects/executa/tool_driver.hpp"
void dialects_executa_tool_driver_hpp() {
  using namespace dialects;
  using namespace executa;
  static_assert(std::derived_from<executa::ToolDriver, Driver>);
  method<bool(string_view) const>(&ToolDriver::is_lifecycle_method);
  method<void(string_view, string_view, ReplyHandler)>(&ToolDriver::invoke);
  method<Tools*()>(&ToolDriver::tools);
  method<size_t() const>(&ToolDriver::calls_in_flight);
  static_assert(std::has_virtual_destructor_v<executa::ToolDriver>);
  struct LeastToolDriver : executa::ToolDriver {
    using ToolDriver::ToolDriver;
    void send(string_view, string_view, rpc::Deadline, ReplyHandler) override { std::terminate(); }
    void shake_hands(DoneHandler) override { std::terminate(); }
    static void protected_members() {
      method<rpc::Protocol() const>(&LeastToolDriver::protocol);
      method<rpc::Connection::Handlers()>(&LeastToolDriver::handlers);
      method<void(DoneHandler)>(&LeastToolDriver::describe);
      method<const Settings&() const>(&LeastToolDriver::settings);
    }
  };
  constructor<LeastToolDriver, DriverContext>();
  LeastToolDriver::protected_members();
  struct OverridingToolDriver : executa::ToolDriver {
    bool is_lifecycle_method(string_view) const override = 0;
    void invoke(string_view, string_view, ReplyHandler) override = 0;
    dialects::Tools* tools() override = 0;
    size_t calls_in_flight() const override = 0;
    rpc::Protocol protocol() const override = 0;
    rpc::Connection::Handlers handlers() override = 0;
  };
  function<shared_ptr<Driver>(DriverContext)>(&executa::make_one_shot_driver);
}

#include "plugboard/dialects/ora/child_processes.hpp"
void dialects_ora_child_processes_hpp() {
  using namespace dialects;
  using namespace ora;
  static_assert(aggregate<ChildProcesses::Owner>(
      FIELD(loop, EventLoop&), FIELD(guardian, shared_ptr<const process::Guardian>), FIELD(package, fs::path),
      FIELD(command, std::function<process::Command()>), FIELD(notify, std::function<size_t(string_view, string_view)>),
      FIELD(when_drained, std::function<void(std::function<void()>)>)));
  static_assert(std::derived_from<ora::ChildProcesses, std::enable_shared_from_this<ChildProcesses>>);
  constructor<ora::ChildProcesses, ChildProcesses::Owner>();
  method<optional<ReverseAnswer>(string_view, wire::JsonView)>(&ChildProcesses::serve);
}

#include "plugboard/dialects/ora/dialect.hpp"
void dialects_ora_dialect_hpp() {
  using namespace dialects;
  using namespace ora;
  static_assert(aggregate<ora::Settings>(FIELD(workbench_methods, optional<std::set<string, std::less<>>>),
                                         FIELD(old_names, bool)));
  function<const Dialect&()>(&ora::dialect);
  function<optional<Manifest>(const fs::path&)>(&ora::read_orax_toml);
  function<void(const Config&, Manifest&)>(&ora::read_settings);
}

#include "plugboard/dialects/ora/inner_acp.hpp"
void dialects_ora_inner_acp_hpp() {
  using namespace dialects;
  using namespace ora;
  function<const rpc::Protocol&()>(&ora::inner_protocol);
  constructor<ora::InnerAcp, EventLoop&, shared_ptr<rpc::Connection>, rpc::Connection::Handlers,
              rpc::ConnectionLimits>();
  method<rpc::Connection&()>(&InnerAcp::connection);
}

#include "plugboard/dialects/ora/paths.hpp"
void dialects_ora_paths_hpp() {
  using namespace dialects;
  using namespace ora;
  function<optional<vector<string>>(string_view)>(&ora::safe_path);
}

#include "plugboard/dialects/ora/protocol.hpp"
void dialects_ora_protocol_hpp() {
  using namespace dialects;
  using namespace ora;
  static_assert(is<string_view>(ora::kRegister, "ora/register"));
  static_assert(is<string_view>(ora::kShutdown, "ora/shutdown"));
  static_assert(is<string_view>(ora::kAgentStart, "agent/start"));
  static_assert(is<string_view>(ora::kAgentStop, "agent/stop"));
  static_assert(is<string_view>(ora::kAgentDiscover, "agent/discover"));
  static_assert(is<string_view>(ora::kAgentListModels, "agent/list_models"));
  static_assert(is<string_view>(ora::kOldAgentListModels, "agent/listModels"));
  static_assert(is<string_view>(ora::kAgentAcp, "agent/acp"));
  static_assert(is<int>(ora::kAgentNotInstalled, -32001));
  static_assert(is<int>(ora::kAgentCannotRun, -32002));
  function<const rpc::Protocol&()>(&ora::host_protocol);
  function<const rpc::Protocol&()>(&ora::plugin_protocol);
  function<ReverseAnswer(string_view, string_view)>(&ora::host_error);
}

#include "plugboard/dialects/ora/registration.hpp"
void dialects_ora_registration_hpp() {
  using namespace dialects;
  using namespace ora;
  static_assert(is<string_view>(ora::findings::kRegisterFirst, "register/first"));
  static_assert(is<string_view>(ora::findings::kRegisterOnce, "register/once"));
  static_assert(is<string_view>(ora::findings::kRegisterWithId, "register/is-notification"));
  static_assert(is<string_view>(ora::findings::kRegisterShape, "register/shape"));
  static_assert(is<string_view>(ora::findings::kUndeclaredEmit, "register/emits-declared"));
  static_assert(is<string_view>(ora::findings::kAgentContract, "agent/contract"));
  static_assert(is<string_view>(ora::findings::kAgentStartResult, "agent/start/result"));
  static_assert(is<string_view>(ora::findings::kAcpVersion, "agent/start/acp-version"));
  static_assert(is<string_view>(ora::findings::kWorkbenchContract, "workbench/contract"));
  static_assert(aggregate<ora::Registration>(FIELD(methods, std::set<string, std::less<>>),
                                             FIELD(emits, std::set<string, std::less<>>)));
  function<std::variant<Registration, wire::Finding>(wire::JsonView)>(&Registration::read);
  method<bool(string_view) const>(&Registration::is_agent);
  method<optional<wire::Finding>(string_view, bool) const>(&Registration::check_contract);
  method<optional<wire::Finding>(bool) const>(&Registration::check_agent_contract);
  method<optional<wire::Finding>() const>(&Registration::check_workbench_contract);
  function<bool(string_view)>(&ora::is_workbench_method);
  function<string(string_view)>(&ora::agent_start_params);
  function<optional<wire::Finding>(wire::JsonView)>(&ora::check_agent_start_result);
}

#include "plugboard/dialects/ora/storage.hpp"
void dialects_ora_storage_hpp() {
  using namespace dialects;
  using namespace ora;
  function<bool(string_view)>(&ora::is_storage_method);
  function<ReverseAnswer(const fs::path&, string_view, wire::JsonView)>(&ora::serve_storage);
}

#include "plugboard/dialects/ora_ipc/agent_proxy.hpp"
void dialects_ora_ipc_agent_proxy_hpp() {
  using namespace dialects;
  using namespace ora_ipc;
  static_assert(std::derived_from<ora_ipc::AgentProxy, Agent>);
  static_assert(std::derived_from<ora_ipc::AgentProxy, std::enable_shared_from_this<AgentProxy>>);
  constructor<ora_ipc::AgentProxy, shared_ptr<rpc::Connection>, rpc::Deadline>();
  method<void(ReplyHandler)>(&AgentProxy::connect);
  method<void(const AgentRequest&, TurnHandler, ReplyHandler)>(&AgentProxy::forward);
  method<void(const string&, ReplyHandler)>(&AgentProxy::cancel);
  method<void(const string&, const string&, string_view, ReplyHandler)>(&AgentProxy::answer_permission);
  method<bool(wire::JsonView)>(&AgentProxy::deliver_event);
}

#include "plugboard/dialects/ora_ipc/dialect.hpp"
void dialects_ora_ipc_dialect_hpp() {
  using namespace dialects;
  using namespace ora_ipc;
  function<const Dialect&()>(&ora_ipc::dialect);
  function<optional<Manifest>(const fs::path&)>(&ora_ipc::read_package_json);
}

#include "plugboard/dialects/ora_ipc/lifecycle.hpp"
void dialects_ora_ipc_lifecycle_hpp() {
  using namespace dialects;
  using namespace ora_ipc;
  static_assert(is<int>(ora_ipc::kWireVersion, 1));
  static_assert(is<string_view>(ora_ipc::kInitialize, "$/initialize"));
  static_assert(is<string_view>(ora_ipc::kActivate, "$/activate"));
  static_assert(is<string_view>(ora_ipc::kDeactivate, "$/deactivate"));
  static_assert(is<string_view>(ora_ipc::kExit, "$/exit"));
  static_assert(is<string_view>(ora_ipc::findings::kWireVersion, "lifecycle/initialize/wire-version"));
  static_assert(is<string_view>(ora_ipc::findings::kRuntimeVersion, "lifecycle/initialize/runtime-version"));
  static_assert(is<string_view>(ora_ipc::findings::kSessionEcho, "lifecycle/initialize/echoes-session"));
  static_assert(is<string_view>(ora_ipc::findings::kPluginEcho, "lifecycle/initialize/echoes-plugin"));
  static_assert(is<string_view>(ora_ipc::findings::kProviders, "lifecycle/activate/providers"));
  function<string(const Manifest&, string_view, const fs::path&, int)>(&ora_ipc::initialize_params);
  static_assert(requires(const Manifest& manifest, string_view session_id, const fs::path& storage) {
    ora_ipc::initialize_params(manifest, session_id, storage);
  });
  function<string(wire::JsonView)>(&ora_ipc::initialize_result);
  function<vector<wire::Finding>(wire::JsonView, wire::JsonView)>(&ora_ipc::check_initialize_result);
  static_assert(is<string_view>(ora_ipc::reasons::kManualStart, "manualStart"));
  static_assert(is<string_view>(ora_ipc::reasons::kLazyInvocation, "lazyInvocation"));
  static_assert(is<string_view>(ora_ipc::reasons::kManualStop, "manualStop"));
  static_assert(is<string_view>(ora_ipc::reasons::kShutdown, "shutdown"));
  function<string(string_view)>(&ora_ipc::reason_params);
  static_assert(is<string_view>(ora_ipc::kActivateResult, R"({"providers":[]})"));
  function<optional<wire::Finding>(wire::JsonView)>(&ora_ipc::check_activate_result);
}

#include "plugboard/dialects/ora_ipc/protocol.hpp"
void dialects_ora_ipc_protocol_hpp() {
  using namespace dialects;
  using namespace ora_ipc;
  static_assert(is<size_t>(ora_ipc::kMaxPayloadBytes, 8 * 1024 * 1024));
  static_assert(is<int>(ora_ipc::kMaxDepth, 64));
  static_assert(is<size_t>(ora_ipc::kMaxIdBytes, 128));
  static_assert(is<size_t>(ora_ipc::kMaxMethodBytes, 256));
  function<const rpc::Protocol&()>(&ora_ipc::host_protocol);
  function<const rpc::Protocol&()>(&ora_ipc::plugin_protocol);
  static_assert(is<string_view>(ora_ipc::findings::kShapeMismatch, "framing/type-matches-message"));
}

#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"
void dialects_ora_ipc_tunnel_messages_hpp() {
  using namespace dialects;
  using namespace ora_ipc;
  static_assert(is<string_view>(ora_ipc::kConnect, "acp/connect"));
  static_assert(is<string_view>(ora_ipc::kForward, "acp/forward"));
  static_assert(is<string_view>(ora_ipc::kCancel, "acp/cancel"));
  static_assert(is<string_view>(ora_ipc::kPermission, "acp/permission"));
  static_assert(is<string_view>(ora_ipc::kEvent, "acp/event"));
  static_assert(is<string_view>(ora_ipc::kAgentNotification, "acp/notification"));
  static_assert(is<string_view>(ora_ipc::findings::kEventShape, "agent/event/shape"));
  function<string(string_view)>(&ora_ipc::session_params);
  function<string(string_view, string_view, string_view)>(&ora_ipc::permission_params);
  function<string(string_view, string_view, const TurnEvent&)>(&ora_ipc::event_params);
  function<std::variant<TurnEvent, wire::Finding>(wire::JsonView, string_view)>(&ora_ipc::read_event);
  function<string(const Failure&)>(&ora_ipc::to_tunnel_error);
  function<Failure(Failure)>(&ora_ipc::from_tunnel_error);
}

#include "plugboard/dialects/webcodex/catalogue.hpp"
void dialects_webcodex_catalogue_hpp() {
  using namespace dialects;
  using namespace webcodex;
  static_assert(is<string_view>(webcodex::findings::kWrongVersion, "initialize/protocol-version"));
  static_assert(is<string_view>(webcodex::findings::kInitializeLimits, "initialize/limits"));
  static_assert(is<string_view>(webcodex::findings::kListMalformed, "tools/list-shape"));
  static_assert(is<string_view>(webcodex::findings::kTooManyTools, "tools/count"));
  static_assert(is<string_view>(webcodex::findings::kToolName, "tools/name-valid"));
  static_assert(is<string_view>(webcodex::findings::kDuplicateTool, "tools/name-unique"));
  static_assert(is<string_view>(webcodex::findings::kToolTitle, "tools/title-valid"));
  static_assert(is<string_view>(webcodex::findings::kToolDescription, "tools/description-valid"));
  static_assert(is<string_view>(webcodex::findings::kAnnotations, "tools/annotations-valid"));
  static_assert(is<string_view>(webcodex::findings::kResultShape, "result/shape"));
  static_assert(is<string_view>(webcodex::findings::kResultContent, "result/text-items"));
  static_assert(is<string_view>(webcodex::findings::kResultLimits, "result/limits"));
  static_assert(is<string_view>(webcodex::findings::kOutputSchema, "result/matches-output-schema"));
  function<optional<wire::Finding>(wire::JsonView)>(&webcodex::check_initialize_result);
  static_assert(is<string_view>(webcodex::kToolNameRule, "1 to 128 of A-Z a-z 0-9 _ - ."));
  function<bool(string_view)>(&webcodex::is_tool_name);
  function<optional<string>(wire::JsonView)>(&webcodex::check_argument_limits);
  static_assert(
      aggregate<webcodex::Rejection>(FIELD(finding, wire::Finding), FIELD(tool, string), FIELD(field, string)));
  method<string() const>(&Rejection::diagnostic);
  function<std::variant<Catalogue, Rejection>(wire::JsonView)>(&Catalogue::admit);
  method<const string&() const>(&Catalogue::json);
  method<bool(const string&) const>(&Catalogue::has);
  method<optional<string>(const string&, wire::JsonView) const>(&Catalogue::check_arguments);
  method<optional<wire::Finding>(const string&, wire::JsonView) const>(&Catalogue::check_result);
}

#include "plugboard/dialects/webcodex/dialect.hpp"
void dialects_webcodex_dialect_hpp() {
  using namespace dialects;
  using namespace webcodex;
  function<const Dialect&()>(&webcodex::dialect);
  function<vector<Manifest>(const fs::path&, vector<ConfigError>&)>(&webcodex::read_runner_toml);
  function<void(const Manifest&, process::Environment&)>(&webcodex::prepare_environment);
  static_assert(is<string_view>(webcodex::kInitScriptFailed, "plugboard: the init_script of the shell profile failed"));
}

#include "plugboard/dialects/webcodex/json_limits.hpp"
void dialects_webcodex_json_limits_hpp() {
  using namespace dialects;
  using namespace webcodex;
  static_assert(is<size_t>(webcodex::kMaxDefinitionBytes, 64 * 1024));
  static_assert(is<size_t>(webcodex::kMaxResultBytes, 512 * 1024));
  function<optional<string>(const nlohmann::json&, size_t)>(&webcodex::check_json_limits);
  function<optional<string>(string_view, size_t, size_t)>(&webcodex::check_text);
}

#include "plugboard/dialects/webcodex/protocol.hpp"
void dialects_webcodex_protocol_hpp() {
  using namespace dialects;
  using namespace webcodex;
  static_assert(is<string_view>(webcodex::kProtocolVersion, "webcodex-plugin-v1"));
  static_assert(is<string_view>(webcodex::kInitialize, "initialize"));
  static_assert(is<string_view>(webcodex::kListTools, "tools/list"));
  static_assert(is<string_view>(webcodex::kCallTool, "tools/call"));
  function<const rpc::Protocol&()>(&webcodex::host_protocol);
  function<const rpc::Protocol&()>(&webcodex::plugin_protocol);
  function<string(string_view)>(&webcodex::greeting);
  static_assert(requires { webcodex::greeting(); });
  static_assert(is<string_view>(webcodex::findings::kNotAResponse, "jsonrpc/only-responses"));
  static_assert(is<string_view>(webcodex::findings::kErrorMessageSize, "jsonrpc/response/error-message-size"));
}

#include "plugboard/dialects/webcodex/schema.hpp"
void dialects_webcodex_schema_hpp() {
  using namespace dialects;
  using namespace webcodex;
  enumerators(webcodex::SchemaRole::input, webcodex::SchemaRole::output);
  static_assert(is<string_view>(webcodex::findings::kInputSchemaInvalid, "tools/input-schema-valid"));
  static_assert(is<string_view>(webcodex::findings::kOutputSchemaInvalid, "tools/output-schema-valid"));
  static_assert(is<string_view>(webcodex::findings::kSchemaKeyword, "tools/schema-keywords"));
  static_assert(is<string_view>(webcodex::findings::kSchemaBounds, "tools/schema-limits"));
  function<optional<wire::Finding>(const nlohmann::json&, SchemaRole)>(&webcodex::check_schema);
  function<vector<wire::JsonView>(wire::JsonView)>(&webcodex::find_foreign_keywords);
  function<optional<string>(const nlohmann::json&, const nlohmann::json&, const string&)>(&webcodex::find_mismatch);
}
