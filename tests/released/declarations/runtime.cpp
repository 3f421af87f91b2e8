#include "declarations/checks.hpp"

// checks.hpp says how to read this file.

#include "plugboard/runtime/options.hpp"
void runtime_options_hpp() {
  using namespace runtime;
  enumerators(runtime::PermissionPolicy::ask, runtime::PermissionPolicy::allow, runtime::PermissionPolicy::reject);
  enumerators(runtime::LogLevel::debug, runtime::LogLevel::info, runtime::LogLevel::warning, runtime::LogLevel::error);
  static_assert(aggregate<runtime::LogEntry>(FIELD(level, LogLevel), FIELD(event, string_view), FIELD(message, string),
                                             FIELD(plugin_id, string_view), FIELD(instance_id, string_view)));
  static_assert(same_as<runtime::Log, std::function<void(const LogEntry&)>>);
  static_assert(aggregate<runtime::StreamLimits>(FIELD(max_bytes, size_t), FIELD(patience, Duration)));
  static_assert(aggregate<runtime::HostOptions>(
      FIELD(data_dir, fs::path), FIELD(plugin_lists, vector<dialects::PluginList>), FIELD(timeouts, dialects::Timeouts),
      FIELD(permissions, PermissionPolicy), FIELD(permission_timeout, Duration),
      FIELD(inherited_variables, optional<vector<string>>), FIELD(max_instances, size_t),
      FIELD(connection, rpc::ConnectionLimits), FIELD(streams, StreamLimits),
      FIELD(failed_instance_retention, Duration), FIELD(reverse_calls, dialects::ReverseHandlers), FIELD(log, Log)));
  method<fs::path() const>(&HostOptions::plugins_dir);
  static_assert(copyable<HostOptions>);
}

#include "plugboard/runtime/stream.hpp"
void runtime_stream_hpp() {
  using namespace runtime;
  function<Failure(StreamLimits)>(&runtime::reader_too_slow);
  using Numbers = runtime::Stream<int>;
  static_assert(aggregate<Numbers::Producer>(FIELD(hold, std::function<process::Hold()>),
                                             FIELD(error, std::function<int(Failure)>),
                                             FIELD(on_reader_gone, std::function<void()>)));
  constructor<Numbers, EventLoop&, StreamLimits, Numbers::Producer>();
  method<optional<int>()>(&Numbers::next);
  method<bool() const>(&Numbers::finished);
  method<void(std::function<void()>)>(&Numbers::when_ready);
  method<void(int, size_t)>(&Numbers::push);
  method<void()>(&Numbers::end);
}

#include "plugboard/runtime/events.hpp"
void runtime_events_hpp() {
  using namespace runtime;
  static_assert(same_as<runtime::Completed, dialects::Completed>);
  static_assert(same_as<runtime::Error, dialects::Error>);
  static_assert(same_as<runtime::PermissionRequest, dialects::PermissionRequest>);
  static_assert(same_as<runtime::SessionUpdate, dialects::SessionUpdate>);
  static_assert(same_as<runtime::TurnEvent, dialects::TurnEvent>);
  static_assert(same_as<runtime::TurnStream, Stream<TurnEvent>>);
  enumerators(runtime::State::starting, runtime::State::initialized, runtime::State::activating,
              runtime::State::running, runtime::State::restarting, runtime::State::idle, runtime::State::reloaded,
              runtime::State::stopping, runtime::State::stopped, runtime::State::failed);
  function<string_view(State)>(&runtime::to_string);
  static_assert(aggregate<runtime::Notification>(FIELD(method, string), FIELD(params, string)));
  static_assert(
      aggregate<runtime::StateChange>(FIELD(state, State), FIELD(failure, optional<Failure>), FIELD(restarts, int)));
  static_assert(aggregate<runtime::ForwardedTurnEvent>(FIELD(session_id, string), FIELD(event, TurnEvent)));
  static_assert(aggregate<runtime::PermissionDecided>(FIELD(session_id, string), FIELD(permission_id, string),
                                                      FIELD(permission, string), FIELD(outcome, string),
                                                      FIELD(reason, string_view)));
  static_assert(same_as<runtime::InstanceEvent,
                        std::variant<Notification, StateChange, ForwardedTurnEvent, PermissionDecided, Error>>);
  static_assert(same_as<runtime::EventStream, Stream<InstanceEvent>>);
  function<size_t(const TurnEvent&)>(&runtime::payload_bytes);
  function<size_t(const InstanceEvent&)>(&runtime::payload_bytes);
  static_assert(copyable<InstanceEvent>);
}

#include "plugboard/runtime/permissions.hpp"
void runtime_permissions_hpp() {
  using namespace runtime;
  static_assert(same_as<runtime::Publisher, std::function<void(InstanceEvent)>>);
  constructor<runtime::Permissions, EventLoop&, shared_ptr<const HostOptions>, shared_ptr<dialects::Agent>,
              Publisher>();
  method<optional<PermissionRequest>(const string&, PermissionRequest)>(&Permissions::open);
  method<void(const string&, const string&, string_view, ReplyHandler)>(&Permissions::answer);
  method<void(const string&)>(&Permissions::forget);
}

#include "plugboard/runtime/agent_sessions.hpp"
void runtime_agent_sessions_hpp() {
  using namespace runtime;
  static_assert(same_as<runtime::StreamHandler, std::function<void(Result<shared_ptr<TurnStream>>)>>);
  method<void()>(&Interest::withdraw);
  method<void(std::function<void()>)>(&Interest::on_withdrawn);
  static_assert(std::derived_from<runtime::AgentSessions, std::enable_shared_from_this<AgentSessions>>);
  constructor<runtime::AgentSessions, EventLoop&, shared_ptr<const HostOptions>, shared_ptr<dialects::Agent>,
              std::function<process::Hold()>, Publisher>();
  method<void(ReplyHandler)>(&AgentSessions::connect);
  method<void(dialects::AgentRequest, const shared_ptr<Interest>&, ReplyHandler)>(&AgentSessions::forward);
  method<void(dialects::AgentRequest, StreamHandler)>(&AgentSessions::stream);
  method<void(const string&, ReplyHandler)>(&AgentSessions::cancel);
  method<bool(const string&) const>(&AgentSessions::has_turn);
  method<Permissions&()>(&AgentSessions::permissions);
  constructor<runtime::Interest>();
}

#include "plugboard/runtime/discovery.hpp"
void runtime_discovery_hpp() {
  using namespace runtime;
  static_assert(aggregate<runtime::Problem>(FIELD(path, fs::path), FIELD(message, string)));
  static_assert(aggregate<runtime::Scan>(FIELD(plugins, vector<dialects::Manifest>), FIELD(problems, vector<Problem>),
                                         FIELD(dormant, vector<dialects::Manifest>)));
  function<Scan(const fs::path&, const vector<dialects::PluginList>&)>(&runtime::scan_plugins);
  static_assert(requires(const fs::path& plugins_dir) { runtime::scan_plugins(plugins_dir); });
}

#include "plugboard/runtime/event_hub.hpp"
void runtime_event_hub_hpp() {
  using namespace runtime;
  static_assert(is<size_t>(EventHub::kMaxUnheardBytes, 64 * 1024));
  constructor<runtime::EventHub, EventLoop&, StreamLimits, std::function<process::Hold()>>();
  method<shared_ptr<EventStream>(const StateChange&)>(&EventHub::subscribe);
  method<void(InstanceEvent)>(&EventHub::publish);
  method<void()>(&EventHub::end, &EventHub::resume);
}

#include "plugboard/runtime/restarts.hpp"
void runtime_restarts_hpp() {
  using namespace runtime;
  method<optional<Duration>(const dialects::RestartPolicy&, dialects::Driver::Retry, Clock::time_point)>(
      &RestartSchedule::after_failure);
  method<void()>(&RestartSchedule::after_success);
  constructor<runtime::RestartSchedule>();
}

#include "plugboard/runtime/instance.hpp"
void runtime_instance_hpp() {
  using namespace runtime;
  static_assert(aggregate<runtime::Backlog>(FIELD(calls_in_flight, size_t), FIELD(calls_waiting, size_t),
                                            FIELD(queued_bytes, size_t)));
  static_assert(aggregate<Instance::Services>(FIELD(loop, EventLoop&), FIELD(options, shared_ptr<const HostOptions>),
                                              FIELD(guardian, shared_ptr<const process::Guardian>),
                                              FIELD(on_state_change, std::function<void(Instance&)>)));
  static_assert(std::derived_from<runtime::Instance, std::enable_shared_from_this<Instance>>);
  constructor<runtime::Instance, Instance::Services, dialects::Manifest>();
  method<const string&() const>(&Instance::id, &Instance::session_id);
  method<const dialects::Manifest&() const>(&Instance::manifest);
  method<State() const>(&Instance::state);
  method<const optional<Failure>&() const>(&Instance::failure);
  method<int() const>(&Instance::restarts, &Instance::pid);
  method<Backlog() const>(&Instance::backlog);
  method<vector<string>() const>(&Instance::logs);
  method<shared_ptr<EventStream>()>(&Instance::events);
  method<void(DoneHandler)>(&Instance::activate);
  method<void(string_view, string_view, ReplyHandler)>(&Instance::invoke);
  method<bool() const>(&Instance::has_tools);
  method<Result<string>() const>(&Instance::tools);
  method<void(dialects::ToolCall, ReplyHandler)>(&Instance::call_tool);
  method<bool(string_view) const>(&Instance::is_tool_failure);
  method<void(ReplyHandler)>(&Instance::connect);
  method<void(dialects::AgentRequest, ReplyHandler, shared_ptr<Interest>)>(&Instance::forward);
  static_assert(requires(Instance& object, dialects::AgentRequest request, ReplyHandler on_reply) {
    object.forward(request, on_reply);
  });
  method<void(dialects::AgentRequest, StreamHandler)>(&Instance::stream);
  method<void(string, string_view, StreamHandler)>(&Instance::prompt);
  method<void(string, ReplyHandler)>(&Instance::cancel);
  method<void(string, string, string, ReplyHandler)>(&Instance::answer_permission);
  method<void(std::function<void()>, dialects::StopReason)>(&Instance::stop);
  static_assert(requires(Instance& object, std::function<void()> on_stopped) { object.stop(on_stopped); });
  method<void()>(&Instance::kill_now);
}

#include "plugboard/runtime/host.hpp"
void runtime_host_hpp() {
  using namespace runtime;
  enumerators(runtime::Activation::at_start, runtime::Activation::on_first_call);
  static_assert(same_as<runtime::InstanceHandler, std::function<void(Result<shared_ptr<Instance>>)>>);
  static_assert(aggregate<runtime::Admission>(FIELD(plugin_id, string), FIELD(tools, string)));
  static_assert(same_as<runtime::CheckHandler, std::function<void(Result<Admission>)>>);
  static_assert(same_as<runtime::ReloadHandler, std::function<void(Result<vector<shared_ptr<Instance>>>)>>);
  constructor<runtime::Host, EventLoop&, HostOptions>();
  method<Scan()>(&Host::scan);
  method<Result<dialects::Manifest>(const string&)>(&Host::find_plugin);
  method<void(const string&, Activation, InstanceHandler)>(&Host::start);
  method<void(dialects::Manifest, Activation, InstanceHandler)>(&Host::start);
  method<void(const string&, CheckHandler)>(&Host::check);
  method<void(const string&, ReloadHandler)>(&Host::reload);
  method<vector<shared_ptr<Instance>>() const>(&Host::instances);
  method<Result<shared_ptr<Instance>>(string_view) const>(&Host::find_instance);
  method<void(std::function<void()>)>(&Host::shut_down);
  method<bool() const>(&Host::is_shutting_down);
  method<const std::map<string, std::uint64_t>&() const>(&Host::restarts);
  method<EventLoop&() const>(&Host::loop);
}

#include "plugboard/runtime/ids.hpp"
void runtime_ids_hpp() {
  using namespace runtime;
  function<string()>(&runtime::new_id);
}
