#pragma once

#include <memory>
#include <optional>
#include <string>

#include "plugboard/dialects/turn_owner.hpp"
#include "plugboard/process/random_id.hpp"

namespace plugboard::dialects {

// A prompt or a load, from its caller's request until its last event. Only a TurnOwner changes one.
struct Turn {
  // It goes through these in order, and may leave out any but the last.
  enum class State {
    waiting,  // For a cancelled turn of its session to end.
    open,
    cancelled,  // The agent may still send updates, and has the call timeout to end it.
    ended,
  };

  AgentRequest request;
  TurnCaller caller;
  std::string id = caller.turn_id.empty() ? process::random_id() : caller.turn_id;
  std::string session_id = request.target_session();
  State state = State::waiting;
  std::optional<rpc::Connection::CallId> call = {};
  std::optional<Failure> refusal = {};  // If it ended before anything was sent.
  OpenPermissions permissions = {};
  std::shared_ptr<TurnLog> log = std::make_shared<TurnLog>();
  std::unique_ptr<TurnLog::Cursor> follower = {};  // For `caller.on_event`.
  std::shared_ptr<Turn> successor = {};
  process::Claim waiting_request = {};

  void add(TurnEvent event) const {
    const std::size_t bytes = size_of(event);
    log->append(std::move(event), bytes);
  }
};

}  // namespace plugboard::dialects
