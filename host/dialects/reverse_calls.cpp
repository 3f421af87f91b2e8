#include "plugboard/dialects/reverse_calls.hpp"

namespace plugboard::dialects {

ReverseAnswer ReverseAnswer::error(std::int64_t code, std::string_view message, std::string_view data) {
  return {wire::error_object(code, message, data), true};
}

ReverseResponder responder_for(const std::shared_ptr<rpc::Peer>& peer, const wire::Envelope& request) {
  return while_alive(std::weak_ptr(peer), [id = std::string(request.id.raw())](rpc::Peer& alive,
                                                                               const ReverseAnswer& answer) {
    answer.is_error ? alive.connection().respond_error(id, answer.json) : alive.connection().respond(id, answer.json);
  });
}

void DiskQueue::serve(const std::shared_ptr<rpc::Peer>& peer, const wire::Envelope& request,
                      std::function<ReverseAnswer(wire::JsonView params)> work) {
  constexpr std::size_t kMaxBacklog = 8;
  worker_.run(
      [work = std::move(work), params = std::string(request.params.raw())] { return work(wire::JsonView(params)); },
      [respond = responder_for(peer, request), hold = worker_.backlog() < kMaxBacklog ? nullptr : peer->hold()](
          ReverseAnswer answer) { respond(std::move(answer)); });
}

}  // namespace plugboard::dialects
