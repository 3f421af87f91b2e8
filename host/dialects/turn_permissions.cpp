#include <algorithm>
#include <vector>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/turn.hpp"

namespace plugboard::dialects {

using wire::JsonView;

void TurnOwner::receive_permission(const std::string& session_id, PermissionRequest request) {
  const std::shared_ptr<Turn> turn = find_turn(session_id);
  if (!turn && !settings_.publish)
    return decide(process::random_id(), {session_id, std::move(request)}, std::string(kCancelledOutcome), "cancelled");
  auto asked = open_permission(session_id, std::move(request));
  if (!asked) return;
  if (turn) return turn->add(std::move(*asked));
  settings_.publish(session_id, "", std::move(*asked));
}

std::optional<PermissionRequest> TurnOwner::open_permission(const std::string& session_id, PermissionRequest request) {
  constexpr std::size_t kMaxOpen = 256;
  const std::shared_ptr<Turn> turn = find_turn(session_id);
  OpenPermissions& permissions = turn ? turn->permissions : permissions_outside_turns_;
  PermissionRequest asked{process::random_id(), request.permission};
  const std::string& id = asked.permission_id;
  OpenPermission open{session_id, std::move(request)};
  const auto decide_now = [&](std::string_view outcome, std::string_view reason) {
    decide(id, open, std::string(outcome), reason);
    return std::nullopt;
  };
  // Work that goes on after a cancel must not be allowed, even by a policy that allows all else.
  const bool is_turn_cancelled = turn && turn->state == Turn::State::cancelled;
  if (is_turn_cancelled || std::ranges::count(cancelled_sessions_, session_id) > 0)
    return decide_now(kCancelledOutcome, "cancelled");
  if (settings_.permissions != PermissionPolicy::ask) {
    const auto decision =
        settings_.permissions == PermissionPolicy::allow ? acp::Decision::allow : acp::Decision::reject;
    return decide_now(acp::choose_outcome(JsonView(asked.permission), decision), "policy");
  }
  open.memory = process::Claim(process::MemoryBudget::of(loop_));
  if (permissions.size() >= kMaxOpen || !open.memory.try_set(asked.permission.size()))
    return decide_now(kCancelledOutcome, "limit");

  if (settings_.permission_timeout) {
    open.timer = std::make_unique<process::Timer>(loop_);
    open.timer->start(*settings_.permission_timeout, while_alive(weak_owner(), [session_id, id](TurnOwner& self) {
      const auto unanswered = self.permissions_with(session_id, id).extract(id);
      const JsonView permission(unanswered.mapped().request.permission);
      self.decide(id, unanswered.mapped(), acp::choose_outcome(permission, acp::Decision::reject), "timeout");
    }));
  }
  permissions.emplace(id, std::move(open));
  return asked;
}

void TurnOwner::decide(const std::string& id, const OpenPermission& permission, std::string outcome,
                       std::string_view reason) {
  send_answer(permission, outcome, ignore_reply);
  if (!settings_.on_decided) return;
  const std::shared_ptr<Turn> turn = find_turn(permission.session_id);
  settings_.on_decided(
      {permission.session_id, id, permission.request.permission, std::move(outcome), reason, turn ? turn->id : ""});
}

void TurnOwner::answer_permission(const std::string& session_id, const std::string& permission_id,
                                  std::string_view outcome, ReplyHandler on_reply) {
  OpenPermissions& permissions = permissions_with(session_id, permission_id);
  const auto found = permissions.find(permission_id);
  if (found == permissions.end() || found->second.session_id != session_id)
    return reply_later(std::move(on_reply), unknown_permission(permission_id));
  // With a key given twice, the agent could read another choice than the one that is checked here.
  if (const auto finding = wire::scan(outcome, {.unique_keys = true}))
    return reply_later(std::move(on_reply), invalid_request("\"outcome\" is not valid: " + finding->message));
  if (const auto problem = acp::check_outcome(JsonView(outcome), JsonView(found->second.request.permission)))
    return reply_later(std::move(on_reply), invalid_request(*problem));
  send_answer(permissions.extract(found).mapped(), outcome, std::move(on_reply));
}

std::optional<std::string> TurnOwner::find_permission(const std::string& session_id,
                                                      const std::string& either_id) const {
  std::vector<const OpenPermissions*> places{&permissions_outside_turns_};
  if (const auto turn = find_turn(session_id)) places.push_back(&turn->permissions);
  for (const OpenPermissions* permissions : places) {
    for (const auto& [id, open] : *permissions) {
      if (open.session_id == session_id && (id == either_id || open.request.permission_id == either_id)) return id;
    }
  }
  return std::nullopt;
}

std::vector<WaitingPermission> TurnOwner::waiting_permissions() const {
  std::vector<WaitingPermission> waiting;
  const auto add = [&waiting](const OpenPermissions& permissions, const std::string& turn_id) {
    for (const auto& [id, open] : permissions)
      waiting.push_back({open.session_id, id, open.request.permission, turn_id, open.asked_at});
  };
  add(permissions_outside_turns_, "");
  for (const auto& [session_id, turn] : turns_) add(turn->permissions, turn->id);
  return waiting;
}

OpenPermissions& TurnOwner::permissions_with(const std::string& session_id, const std::string& permission_id) {
  const std::shared_ptr<Turn> turn = find_turn(session_id);
  return turn && turn->permissions.contains(permission_id) ? turn->permissions : permissions_outside_turns_;
}

void TurnOwner::withdraw_permissions(const std::string& session_id) {
  if (const auto turn = find_turn(session_id)) withdraw(turn->permissions, session_id);
  withdraw(permissions_outside_turns_, session_id);
}

void TurnOwner::withdraw(OpenPermissions& permissions, const std::string& session_id) {
  // Taken out first, since a send that fails ends the connection, and with it every turn.
  OpenPermissions withdrawn;
  for (auto entry = permissions.begin(); entry != permissions.end();) {
    const auto current = entry++;
    if (current->second.session_id == session_id) withdrawn.insert(permissions.extract(current));
  }
  for (const auto& [id, permission] : withdrawn) send_withdrawal(permission);
}

}  // namespace plugboard::dialects
