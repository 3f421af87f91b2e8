#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "plugboard/runtime/events.hpp"
#include "plugboard/runtime/permissions.hpp"

namespace plugboard::runtime {

using StreamHandler = std::function<void(Result<std::shared_ptr<TurnStream>>)>;

// The released name.
using Interest = CallHandle;

// The turns of one running agent: one at a time in each session, each ending when its client goes away.
class AgentSessions : public std::enable_shared_from_this<AgentSessions> {
 public:
  AgentSessions(EventLoop& loop, std::shared_ptr<const HostOptions> options, std::shared_ptr<dialects::Agent> agent,
                std::function<process::Hold()> hold, Publisher publish);

  void connect(ReplyHandler on_reply) { agent_->connect(std::move(on_reply)); }
  // The events of a turn that this opens are published as the instance's.
  void forward(dialects::AgentRequest request, const std::shared_ptr<Interest>& interest, ReplyHandler on_reply);
  // `on_stream` fails if nothing could be sent; any later failure is the stream's last event.
  void stream(dialects::AgentRequest request, StreamHandler on_stream);
  // The same. `on_reply` comes when the agent has answered, or the host has given up.
  void open_stream(dialects::AgentRequest request, StreamHandler on_stream, ReplyHandler on_reply);
  void cancel(const std::string& session_id, ReplyHandler on_reply);
  [[nodiscard]] bool has_turn(const std::string& session_id) const { return turns_.contains(session_id); }
  Permissions& permissions() { return permissions_; }

 private:
  struct Turn {
    std::string session_id;
    dialects::TurnHandler deliver;
    bool cancelled = false;
    // A request that came while this turn was ending, and waits for it.
    DoneHandler successor = {};
  };

  void when_free(const std::string& session_id, DoneHandler proceed);
  std::shared_ptr<Turn> begin_turn(const dialects::AgentRequest& request, dialects::TurnHandler deliver,
                                   ReplyHandler on_reply);
  void begin_stream(const dialects::AgentRequest& request, StreamHandler on_stream, ReplyHandler on_reply);
  void on_event(Turn& turn, TurnEvent event);
  void abandon(const std::shared_ptr<Turn>& turn);

  EventLoop& loop_;
  StreamLimits stream_limits_;
  std::shared_ptr<dialects::Agent> agent_;
  std::function<process::Hold()> hold_;
  Publisher publish_;
  Permissions permissions_;
  std::map<std::string, std::shared_ptr<Turn>> turns_;
};

}  // namespace plugboard::runtime
