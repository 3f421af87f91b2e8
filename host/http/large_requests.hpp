#pragma once

#include <memory>
#include <utility>

#include "plugboard/http/exchange.hpp"
#include "plugboard/process/memory_budget.hpp"
#include "plugboard/process/side_thread.hpp"
#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::http {

// Gives `then` the request and what `read` makes of it, which may point into it. For a large body, `read` runs on the
// side thread and `then` on a later turn of the loop.
template <typename Read, typename Then>
void read_request(EventLoop& loop, Request&& request, const std::shared_ptr<Responder>& responder, Read read,
                  Then then) {
  if (request.body.size() < process::kLargeMessageBytes) return then(request, responder, read(request));
  const auto kept = std::make_shared<const Request>(std::move(request));
  const auto memory = std::make_shared<process::Claim>(process::MemoryBudget::of(loop), kept->body.size());
  const auto refuse = [responder](Outcome outcome) {
    responder->respond(error_response(rpc::allocation_failed_for("the request").with(outcome)));
  };
  const auto go_on = [kept, responder, memory, refuse, then = std::move(then)](auto&& reading) {
    memory->set(0);
    try {
      then(*kept, responder, std::forward<decltype(reading)>(reading));
    } catch (const std::bad_alloc&) {
      refuse(Outcome::outcome_unknown);
    }
  };
  process::side_thread_of(loop).run(
      [kept, read = std::move(read)] { return read(*kept); }, go_on,
      [refuse](const std::exception_ptr& /*no_memory*/) { refuse(Outcome::not_started); });
}

}  // namespace plugboard::http
