#include "plugboard/runtime/permissions.hpp"

#include "plugboard/runtime/ids.hpp"
#include "plugboard/wire/scanner.hpp"

namespace plugboard::runtime {

using dialects::acp::Decision;
using wire::JsonView;

Permissions::Permissions(EventLoop& loop, std::shared_ptr<const HostOptions> options,
                         std::shared_ptr<dialects::Agent> agent, Publisher publish)
    : loop_(loop), options_(std::move(options)), agent_(std::move(agent)), publish_(std::move(publish)) {}

std::optional<PermissionRequest> Permissions::open(const std::string& session_id, PermissionRequest request) {
  const std::string id = new_id();
  Open open{session_id, std::move(request)};
  if (options_->permissions != PermissionPolicy::ask) {
    decide(id, open, options_->permissions == PermissionPolicy::allow ? Decision::allow : Decision::reject, "policy");
    return std::nullopt;
  }
  if (open_.size() >= options_->connection.max_calls) {
    decide(id, open, Decision::reject, "limit");
    return std::nullopt;
  }
  open.timer = std::make_unique<process::Timer>(loop_);
  open.timer->start(options_->permission_timeout,
                    [this, id] { decide(id, open_.extract(id).mapped(), Decision::reject, "timeout"); });
  return PermissionRequest{id, open_.emplace(id, std::move(open)).first->second.request.permission};
}

void Permissions::decide(const std::string& id, const Open& open, Decision decision, std::string_view reason) {
  std::string outcome = dialects::acp::choose_outcome(JsonView(open.request.permission), decision);
  agent_->answer_permission(open.session_id, open.request.permission_id, outcome, ignore_reply);
  publish_(PermissionDecided{open.session_id, id, open.request.permission, std::move(outcome), reason});
}

void Permissions::answer(const std::string& session_id, const std::string& permission_id, std::string_view outcome,
                         ReplyHandler on_reply) {
  const auto found = open_.find(permission_id);
  if (found == open_.end() || found->second.session_id != session_id) {
    return fail_later(loop_, std::move(on_reply), dialects::unknown_permission(permission_id));
  }
  // With a key given twice, the agent could read another choice than the one that is checked here.
  const auto finding = wire::scan(outcome, {.unique_keys = true});
  const auto problem =
      finding ? std::optional("\"outcome\" is not valid: " + finding->message)
              : dialects::acp::check_outcome(JsonView(outcome), JsonView(found->second.request.permission));
  if (problem) {
    return fail_later(loop_, std::move(on_reply), invalid_request(*problem));
  }
  agent_->answer_permission(session_id, open_.extract(found).mapped().request.permission_id, outcome,
                            std::move(on_reply));
}

void Permissions::forget(const std::string& session_id) {
  std::erase_if(open_, [&](const auto& entry) { return entry.second.session_id == session_id; });
}

}  // namespace plugboard::runtime
