#include "plugboard/sdk/runner.hpp"

#include <cstdio>
#include <cstdlib>
#include <future>

#include "plugboard/process/output.hpp"
#include "plugboard/sdk/json.hpp"

namespace plugboard::sdk {
namespace {

using namespace std::chrono_literals;
namespace codes = wire::error_codes;

// After the end of stdin, calls are finished, as a shell's pipe expects. They are asked to stop only when a host that
// has closed it on purpose is about to lose patience.
constexpr auto kTimeToSignal = 4s;
constexpr auto kTimeToFinish = 60s;

}  // namespace

std::string Ending::error() const {
  return wire::error_object(code, text.value_or(""), value.is_null() ? "" : to_text(value));
}

Runner::EndingHandler plain_answer(Server& server, const wire::Envelope& request) {
  return [&server, id = std::string(request.id.raw())](const Ending& ending) {
    if (ending.kind == Ending::Kind::value) return server.respond(id, to_text(ending.value));
    server.respond_error(id, ending.error());
  };
}

Runner::Runner(EventLoop& loop, Server& server, const Definition& definition)
    : Core(definition, *this), loop_(loop), server_(server), shutdown_timer_(loop) {}

int Runner::serve() {
  const auto on_input_ended = [this] {
    fail_requests();
    shutdown_timer_.start(kTimeToSignal, [this] { signal_shutdown(); });
  };
  const int status = server_.run({.on_input_ended = on_input_ended,
                                  .clean_up = [this](std::function<void()> done) { clean_up(std::move(done)); },
                                  .time_for_last_requests = kTimeToFinish});
  if (is_idle()) return status;
  // A thread cannot be taken from a handler, and must not outlive what `main` owns.
  log(LogLevel::warn, "exiting while a handler is still running");
  std::fflush(nullptr);
  std::_Exit(status);
}

void Runner::fail_requests() {
  host_is_gone_ = true;
  // Over a copy, since each removes itself as it ends.
  for (const auto id : std::set(requests_)) server_.connection().abandon(id, {.message = "the host has gone"});
}

void Runner::write_log(std::string_view line) { process::print_aside(line); }

// It returns once the message is on its way, and not while the host is far behind.
bool Runner::send_notification(const std::string& method, const Json& params) {
  if (!can_notify) return false;
  const auto sent = std::make_shared<std::promise<std::optional<Failure>>>();
  auto outcome = sent->get_future();
  post([this, sent, method, text = params.is_null() ? "" : to_text(params)] {
    const auto failure = server_.connection().notify(method, text);
    if (failure || !server_.is_far_ahead()) return sent->set_value(failure);
    held_notifiers_.emplace_back([sent] { sent->set_value(std::nullopt); });
    server_.when_drained([this] {
      for (const auto& release : std::exchange(held_notifiers_, {})) release();
    });
  });
  if (const auto failure = outcome.get()) throw Error(codes::kInternalError, failure->message);
  return true;
}

Json Runner::send_request(const std::string& method, const Json& params) {
  const auto answered = std::make_shared<std::promise<Result<Reply>>>();
  auto answer = answered->get_future();
  post([this, answered, method, text = params.is_null() ? "{}" : to_text(params)] {
    const auto obstacle = host_is_gone_ ? "the host has gone" : obstacle_to_request(method);
    if (obstacle) return answered->set_value(Failure{.message = *obstacle});
    const auto id = std::make_shared<std::optional<rpc::Connection::CallId>>();
    *id = server_.connection().call(method, text, std::nullopt, [this, id, answered](Result<Reply> reply) {
      if (*id) requests_.erase(**id);
      answered->set_value(std::move(reply));
    });
    if (*id) requests_.insert(**id);
  });
  const Result<Reply> reply = answer.get();
  if (reply) return to_tree(wire::JsonView(reply->result));
  const auto [code, data] = wire::JsonView(reply.failure().rpc).pick("code", "data");
  throw HostError(static_cast<int>(code.integer().value_or(codes::kInternalError)), reply.failure().message,
                  to_tree(data));
}

}  // namespace plugboard::sdk
