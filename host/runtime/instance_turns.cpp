#include <algorithm>

#include "plugboard/runtime/generation.hpp"
#include "plugboard/runtime/turn_archive.hpp"

// Detached turns and waiting permission requests: what lets a client join a turn after it has begun.
namespace plugboard::runtime {

void Instance::detach(dialects::AgentRequest request, DetachHandler on_begun, ReplyHandler on_end) {
  const auto refuse = [on_begun, on_end](const Failure& why) {
    on_end(why);
    on_begun(why);
  };
  if (!request.opens_turn())
    return fail_later(services_.loop, refuse, invalid_request(wire::quote(request.method) + " opens no turn"));
  const std::size_t bytes = request.params.size();
  with_agent(nullptr, bytes, refuse,
             [&loop = services_.loop, archive = services_.turns, id = id_, request = std::move(request),
              on_begun = std::move(on_begun), on_end = std::move(on_end)](Generation& agent) mutable {
               const auto turn = archive->open(id, request);
               const auto keep = [archive, turn](TurnEvent event) { archive->add(turn, std::move(event)); };
               agent.sessions()->submit(
                   std::move(request),
                   {.on_reply = agent.track(on_end), .on_event = keep, .turn_id = turn->facts().id});
               // Not TurnCaller::on_begun, which would wait for a cancelled turn to end. A refusal has been posted
               // ahead of this.
               process::post(loop, [archive, turn, on_begun] {
                 const auto* const error = std::get_if<Error>(turn->ending());
                 if (!error || error->failure.outcome != Outcome::not_started) return on_begun(turn);
                 archive->forget(turn);
                 on_begun(error->failure);
               });
             });
}

Result<std::vector<std::shared_ptr<DetachedTurn>>> Instance::detached_turns() const {
  if (!has_agent_) return lacks("agent");
  return services_.turns->turns_of(id_);
}

Result<std::vector<dialects::WaitingPermission>> Instance::waiting_permissions() const {
  if (!has_agent_) return lacks("agent");
  std::vector<dialects::WaitingPermission> all;
  const auto add_those_of = [&all](const std::shared_ptr<Generation>& generation) {
    if (!generation->sessions() || generation->failure()) return;
    std::ranges::move(generation->sessions()->waiting_permissions(), std::back_inserter(all));
  };
  std::ranges::for_each(replaced_, add_those_of);
  add_those_of(current_);
  std::ranges::sort(all, {}, &dialects::WaitingPermission::asked_at);
  return all;
}

}  // namespace plugboard::runtime
