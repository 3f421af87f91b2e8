#include "plugboard/dialects/reverse_calls.hpp"

#include "plugboard/dialects/respond.hpp"
#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::dialects {

ReverseAnswer ReverseAnswer::error(std::int64_t code, std::string_view message, std::string_view data) {
  return {wire::error_object(code, message, data), true};
}

void respond_with(rpc::Connection& connection, std::string_view id, const ReverseAnswer& answer) {
  if (answer.is_error) {
    connection.respond_error(id, answer.json);
  } else {
    connection.respond(id, answer.json);
  }
}

ReverseResponder responder_for(const std::shared_ptr<rpc::Peer>& peer, const wire::Envelope& request) {
  const auto unanswered_id = std::make_shared<std::string>(request.id.raw());
  return while_alive(std::weak_ptr(peer), [unanswered_id](rpc::Peer& alive, const ReverseAnswer& answer) {
    const std::string id = std::exchange(*unanswered_id, "");
    if (!id.empty()) respond_with(alive.connection(), id, answer);
  });
}

void DiskQueue::serve(const std::shared_ptr<rpc::Peer>& peer, const wire::Envelope& request,
                      std::function<ReverseAnswer(wire::JsonView params)> work) {
  constexpr std::size_t kMaxBacklog = 8;
  const ReverseResponder respond = responder_for(peer, request);
  const std::size_t bytes = request.params.raw().size();
  if (!budget_->has_room_for(bytes))
    return respond(
        ReverseAnswer::error(wire::error_codes::kInternalError, rpc::no_room_for("the request", *budget_).message));
  const auto memory = std::make_shared<process::Claim>(budget_, bytes);
  const process::Hold hold = worker_.backlog() < kMaxBacklog ? nullptr : peer->hold();
  worker_.run(
      [work = std::move(work), params = std::string(request.params.raw())] { return work(wire::JsonView(params)); },
      [respond, hold, memory, on_warning = on_warning_](ReverseAnswer answer) {
        if (on_warning && !answer.warning.empty()) on_warning(answer.warning);
        respond(std::move(answer));
      },
      [respond](const std::exception_ptr& thrown) {
        respond(ReverseAnswer::error(wire::error_codes::kInternalError, process::describe(thrown)));
      });
}

}  // namespace plugboard::dialects
