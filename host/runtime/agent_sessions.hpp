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

// Connects the turns of one running agent to their readers: streams, and the instance's events.
class AgentSessions : public std::enable_shared_from_this<AgentSessions> {
 public:
  AgentSessions(EventLoop& loop, std::shared_ptr<const HostOptions> options, std::shared_ptr<dialects::Agent> agent,
                std::function<process::Hold()> hold, Publisher publish);

  void connect(ReplyHandler on_reply) { owner_->connect(std::move(on_reply)); }
  // The events of a turn that this opens are published as the instance's.
  void forward(dialects::AgentRequest request, const std::shared_ptr<Interest>& interest, ReplyHandler on_reply);
  // `on_stream` fails if nothing could be sent; any later failure is the stream's last event.
  void stream(dialects::AgentRequest request, StreamHandler on_stream);
  // The same. `on_reply` comes when the agent has answered, or the host has given up.
  void open_stream(dialects::AgentRequest request, StreamHandler on_stream, ReplyHandler on_reply);
  // For a turn whose events its caller takes as they come.
  void submit(dialects::AgentRequest request, dialects::TurnCaller caller) {
    owner_->submit(std::move(request), std::move(caller));
  }
  [[nodiscard]] std::vector<dialects::WaitingPermission> waiting_permissions() const {
    return owner_->waiting_permissions();
  }
  void cancel(const std::string& session_id, ReplyHandler on_reply) { owner_->cancel(session_id, std::move(on_reply)); }
  [[nodiscard]] bool has_turn(const std::string& session_id) const { return owner_->has_turn(session_id); }
  Permissions& permissions() { return permissions_; }

 private:
  EventLoop& loop_;
  StreamLimits stream_limits_;
  std::shared_ptr<dialects::TurnOwner> owner_;
  std::function<process::Hold()> hold_;
  Permissions permissions_;
};

}  // namespace plugboard::runtime
