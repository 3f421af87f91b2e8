#include "declarations/checks.hpp"

// checks.hpp says how to read this file.

#include "plugboard/rpc/result.hpp"
void rpc_result_hpp() {
  enumerators(Outcome::completed, Outcome::not_started, Outcome::outcome_unknown);
  function<string_view(Outcome)>(&to_string);
  enumerators(FailureKind::bad_request, FailureKind::unauthorized, FailureKind::forbidden, FailureKind::not_found,
              FailureKind::wrong_state, FailureKind::too_large, FailureKind::busy, FailureKind::plugin,
              FailureKind::deadline);
  static_assert(aggregate<Failure>(FIELD(kind, FailureKind), FIELD(code, string), FIELD(message, string),
                                   FIELD(outcome, optional<Outcome>), FIELD(rpc, string), FIELD(details, string)));
  method<Failure(Outcome) const>(&Failure::with);
  function<Failure(FailureKind, string_view, string)>(&refusal);
  function<Failure(string)>(&invalid_request);
  static_assert(is<string_view>(failure_codes::kInvalidRequest, "invalid_plugin_request"));
  static_assert(is<string_view>(failure_codes::kRequestTooLarge, "plugin_request_too_large"));
  static_assert(is<string_view>(failure_codes::kUnsupported, "unsupported_by_dialect"));
  static_assert(is<string_view>(failure_codes::kBusy, "plugin_provider_busy"));
  static_assert(is<string_view>(failure_codes::kUnavailable, "plugin_provider_unavailable"));
  static_assert(is<string_view>(failure_codes::kStopping, "plugin_manager_stopping"));
  static_assert(is<string_view>(failure_codes::kNoExecutable, "plugin_executable_unavailable"));
  static_assert(is<string_view>(failure_codes::kSpawnFailed, "plugin_spawn_failed"));
  static_assert(is<string_view>(failure_codes::kBadHandshake, "plugin_initialize_invalid"));
  static_assert(is<string_view>(failure_codes::kWrongVersion, "plugin_protocol_version_mismatch"));
  static_assert(is<string_view>(failure_codes::kTimeout, "plugin_timeout"));
  static_assert(is<string_view>(failure_codes::kRpcError, "plugin_rpc_error"));
  static_assert(is<string_view>(failure_codes::kEnded, "plugin_eof"));
  static_assert(is<string_view>(failure_codes::kStdinFailed, "plugin_stdin_failed"));
  static_assert(is<string_view>(failure_codes::kMalformedJson, "plugin_malformed_json"));
  static_assert(is<string_view>(failure_codes::kMessageTooLarge, "plugin_message_too_large"));
  static_assert(is<string_view>(failure_codes::kProtocolError, "plugin_protocol_error"));
  static_assert(is<string_view>(failure_codes::kInvalidResult, "plugin_result_invalid"));
  static_assert(is<string_view>(failure_codes::kBadCatalogue, "plugin_tools_list_invalid"));
  static_assert(is<string_view>(failure_codes::kUnknownPlugin, "plugin_not_found"));
  static_assert(is<string_view>(failure_codes::kUnknownTool, "plugin_tool_unavailable"));
  static_assert(aggregate<Reply>(FIELD(request_id, string), FIELD(result, string)));
  static_assert(same_as<ReplyHandler, std::function<void(Result<Reply>)>>);
  static_assert(same_as<DoneHandler, std::function<void(optional<Failure>)>>);
  static_assert(std::convertible_to<Reply, Result<Reply>> && std::convertible_to<Failure, Result<Reply>>);
  method<bool() const>(&Result<Reply>::operator bool);
  method<Reply&()>(&Result<Reply>::operator*);
  method<const Reply&() const>(&Result<Reply>::operator*);
  method<Reply*()>(&Result<Reply>::operator->);
  method<const Reply*() const>(&Result<Reply>::operator->);
  method<const Failure&() const>(&Result<Reply>::failure);
  function<void(EventLoop&, DoneHandler, Failure)>(&fail_later<DoneHandler>);
  static_assert(copyable<Failure, Reply, Result<Reply>>);
}

#include "plugboard/rpc/protocol.hpp"
void rpc_protocol_hpp() {
  using namespace rpc;
  static_assert(
      same_as<Protocol::Validator, optional<wire::Finding> (*)(const wire::Envelope&, optional<wire::MessageKind>)>);
  enumerators(Protocol::BadMessage::ends_connection, Protocol::BadMessage::is_skipped);
  static_assert(aggregate<rpc::Protocol>(
      FIELD(framing, wire::Framing), FIELD(max_message_bytes, size_t), FIELD(json, wire::JsonRules),
      FIELD(validate, Protocol::Validator), FIELD(bad_message, Protocol::BadMessage), FIELD(id_prefix, string_view),
      FIELD(first_id, std::uint64_t), FIELD(stray_reply, Protocol::BadMessage), FIELD(speaks_only_when_asked, bool),
      FIELD(validate_sent, Protocol::Validator)));
  method<optional<wire::Finding>(const wire::Frame&, wire::Envelope&) const>(&Protocol::read);
  method<string(std::uint64_t) const>(&Protocol::id_text, &Protocol::id_json);
  method<optional<std::uint64_t>(wire::JsonView) const>(&Protocol::id_number);
  function<string(const wire::Finding&)>(&rpc::describe);
  function<Failure(string_view, const wire::Finding&)>(&rpc::protocol_failure);
  function<Result<Reply>(string_view, string_view, string, const wire::Envelope&)>(&rpc::to_reply);
}

#include "plugboard/rpc/connection.hpp"
void rpc_connection_hpp() {
  using namespace rpc;
  static_assert(aggregate<rpc::Deadline>(FIELD(length, Duration), FIELD(setting, string_view)));
  static_assert(aggregate<rpc::ConnectionLimits>(FIELD(max_calls, size_t), FIELD(max_queued_bytes, size_t)));
  static_assert(same_as<Connection::CallId, std::uint64_t>);
  static_assert(aggregate<Connection::Handlers>(
      FIELD(on_request, std::function<void(const wire::Envelope&)>),
      FIELD(on_notification, std::function<void(const wire::Envelope&)>),
      FIELD(on_indirect_response, std::function<void(const wire::Envelope&, const string&, ReplyHandler)>),
      FIELD(on_discarded, std::function<void(string_view)>),
      FIELD(on_damaged_notification, std::function<void(const wire::Envelope&, const Failure&)>),
      FIELD(on_unreadable, std::function<void(const wire::Finding&)>),
      FIELD(on_closed, std::function<void(const Failure&)>), FIELD(keep_alive, std::function<shared_ptr<void>()>)));
  constructor<rpc::Connection, EventLoop&, const Protocol&, process::Outbox&, string, Connection::Handlers,
              ConnectionLimits>();
  constructor<rpc::Connection, EventLoop&, const Protocol&, process::Outbox&, string, Connection::Handlers>();
  method<optional<Connection::CallId>(string_view, string_view, optional<Deadline>, ReplyHandler)>(&Connection::call);
  method<void(Connection::CallId, Deadline)>(&Connection::limit);
  method<void(Connection::CallId, const Failure&)>(&Connection::abandon);
  method<optional<Failure>(string_view, string_view)>(&Connection::notify);
  method<Result<process::Outbox::Ticket>(string_view, string_view)>(&Connection::queue_notification);
  method<void(string_view, string_view)>(&Connection::respond, &Connection::respond_error);
  method<void(string_view)>(&Connection::feed);
  method<void(const wire::Frame&)>(&Connection::receive);
  method<void()>(&Connection::end_input);
  method<optional<wire::Finding>() const>(&Connection::finding_at_end);
  method<void(Failure)>(&Connection::close);
  method<const optional<Failure>&() const>(&Connection::closed);
  method<const Protocol&() const>(&Connection::protocol);
  method<process::Outbox&() const>(&Connection::outbox);
  method<const string&() const>(&Connection::peer);
  method<size_t() const>(&Connection::calls_in_flight);
  method<std::uint64_t() const>(&Connection::discarded_replies);
}

#include "plugboard/rpc/peer.hpp"
void rpc_peer_hpp() {
  using namespace rpc;
  enumerators(StopStage::Action::wait, StopStage::Action::close_stdin, StopStage::Action::terminate);
  static_assert(aggregate<rpc::StopStage>(FIELD(action, StopStage::Action), FIELD(patience, Duration)));
  static_assert(aggregate<Peer::Options>(FIELD(name, string), FIELD(command, process::Command),
                                         FIELD(guardian, shared_ptr<const process::Guardian>),
                                         FIELD(log, shared_ptr<process::LogRing>), FIELD(limits, ConnectionLimits),
                                         FIELD(on_log, std::function<void(string_view)>)));
  static_assert(std::derived_from<rpc::Peer, std::enable_shared_from_this<Peer>>);
  function<Result<shared_ptr<Peer>>(EventLoop&, const Protocol&, Peer::Options, Connection::Handlers)>(&Peer::start);
  constructor<rpc::Peer, EventLoop&, Peer::Options>();
  method<Connection&()>(&Peer::connection);
  method<int() const>(&Peer::pid);
  method<process::Hold()>(&Peer::hold);
  method<void(std::function<void()>)>(&Peer::when_drained);
  method<void()>(&Peer::close_stdin, &Peer::expect_exit, &Peer::kill_now);
  method<void(const Failure&, Duration)>(&Peer::terminate);
  method<void(vector<StopStage>, std::function<void()>)>(&Peer::stop);
  function<string(const process::LogRing&)>(&rpc::quote_log);
  static_assert(copyable<Protocol, Connection::Handlers, Peer::Options>);
}
