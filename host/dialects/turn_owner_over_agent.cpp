#include "plugboard/dialects/turn.hpp"

namespace plugboard::dialects {
namespace {

// For an Agent of the embedding program's own, which keeps its own deadlines.
class OwnerOverAgent final : public TurnOwner, public std::enable_shared_from_this<OwnerOverAgent> {
 public:
  OwnerOverAgent(EventLoop& loop, std::shared_ptr<Agent> agent) : TurnOwner(loop, {}), agent_(std::move(agent)) {}

  void connect(ReplyHandler on_reply) override { agent_->connect(std::move(on_reply)); }

 private:
  std::weak_ptr<TurnOwner> weak_owner() override { return weak_from_this(); }

  std::optional<rpc::Connection::CallId> send_request(const AgentRequest& request, const rpc::CallOptions& /*options*/,
                                                      ReplyHandler on_reply) override {
    const auto on_event = [weak = std::weak_ptr(find_turn(request.target_session()))](OwnerOverAgent& self,
                                                                                      TurnEvent event) {
      if (const auto turn = weak.lock(); turn && turn->state != Turn::State::ended)
        self.receive(*turn, std::move(event));
    };
    agent_->forward(request, while_alive(weak_from_this(), on_event), std::move(on_reply));
    return std::nullopt;
  }

  void send_cancel(const std::string& session_id, Cancel /*kind*/, ReplyHandler on_reply) override {
    agent_->cancel(session_id, std::move(on_reply));
  }

  void send_answer(const OpenPermission& permission, std::string_view outcome, ReplyHandler on_reply) override {
    agent_->answer_permission(permission.session_id, permission.request.permission_id, outcome, std::move(on_reply));
  }

  std::shared_ptr<Agent> agent_;
};

}  // namespace

std::shared_ptr<TurnOwner> TurnOwner::over(EventLoop& loop, std::shared_ptr<Agent> agent) {
  return std::make_shared<OwnerOverAgent>(loop, std::move(agent));
}

std::shared_ptr<TurnOwner> TurnOwner::of(EventLoop& loop, const std::shared_ptr<Agent>& agent) {
  auto itself = std::dynamic_pointer_cast<TurnOwner>(agent);
  return itself ? itself : over(loop, agent);
}

}  // namespace plugboard::dialects
