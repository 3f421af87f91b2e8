#include "plugboard/sdk/server.hpp"

#include <fmt/core.h>

#include "plugboard/process/output.hpp"

namespace plugboard::sdk {
namespace {

// For the clean-up, and then for the host to take the last output. Together they stay under the 5 s that hosts wait.
constexpr auto kCleanUpTime = std::chrono::seconds(3);
constexpr auto kLastOutputTime = std::chrono::seconds(1);

}  // namespace

Server::Server(EventLoop& loop, process::ProtocolStreams streams, const rpc::Protocol& protocol)
    : loop_(loop),
      output_(loop, std::move(streams.output), [this] { give_up("the host closed our stdout"); }),
      connection_(loop, protocol, output_, "the host", handlers()),
      input_(
          loop, std::move(streams.input), [this](std::string_view bytes) { connection_.feed(bytes); },
          [this] { on_input_end(); }) {}

rpc::Connection::Handlers Server::handlers() {
  return {.on_request =
              [this](const wire::Envelope& request) {
                if (input_ended_) return;
                ++unanswered_;
                on_request(request);
              },
          .on_notification = [this](const wire::Envelope& notification) { on_notification(notification); },
          .on_unreadable =
              [this](const wire::Finding& finding) {
                const int code = finding.code.starts_with("json/") ? wire::error_codes::kParseError
                                                                   : wire::error_codes::kInvalidRequest;
                connection_.respond_error("null", wire::error_object(code, rpc::describe(finding)));
              },
          .on_closed = [this](const Failure& why) { give_up(why.message); },
          .on_batch =
              [this](wire::JsonView messages) {
                ++unanswered_;
                const bool is_taken = on_batch(messages);
                if (!is_taken) --unanswered_;
                return is_taken;
              }};
}

int Server::run(Ending ending) {
  ending_ = std::move(ending);
  const process::StopSignals signals(loop_, [this](int /*signal*/) { exit_now(); });
  process::run_until(loop_, [this] { return told_to_exit_ || input_ended_; });
  ending_.on_input_ended();
  process::run_until(
      loop_, [this] { return told_to_exit_ || (unanswered_ == 0 && output_.queued_bytes() == 0); },
      ending_.time_for_last_requests);
  clean_up([] {});
  process::run_until(loop_, [this] { return !cleaning_up_; }, kCleanUpTime);
  process::run_until(loop_, [this] { return unanswered_ == 0 && output_.queued_bytes() == 0; }, kLastOutputTime);
  return exit_status_;
}

void Server::on_input_end() {
  connection_.end_input();
  if (const auto cut_short = connection_.finding_at_end())
    give_up(rpc::protocol_failure("the host", *cut_short).message);
  input_ended_ = true;
}

void Server::stop_reading() {
  input_ended_ = true;
  input_.close();
}

void Server::give_up(std::string_view why) {
  const bool is_first_failure = exit_status_ == 0;
  exit_status_ = 1;
  if (is_first_failure) process::print_aside(fmt::format("{}\n", why));
  exit_now();
}

void Server::clean_up(std::function<void()> done) {
  if (!ending_.clean_up) return done();
  cleaning_up_ = true;
  std::exchange(ending_.clean_up, nullptr)([this, done = std::move(done)] {
    cleaning_up_ = false;
    done();
  });
}

void Server::refuse(const wire::Envelope& request, int code, std::string_view message) {
  respond_error(request.id.raw(), wire::error_object(code, message));
}

void Server::respond(std::string_view id, std::string_view result) {
  --unanswered_;
  connection_.respond(id, result);
}

void Server::respond_error(std::string_view id, std::string_view error) {
  --unanswered_;
  connection_.respond_error(id, error);
}

void Server::respond_with_line(std::string payload) {
  --unanswered_;
  output_.push(std::move(payload) + '\n');
}

void Server::leave_unanswered() {
  --unanswered_;
  exit_status_ = 1;
  ending_.time_for_last_requests = std::min<Duration>(ending_.time_for_last_requests, kCleanUpTime);
  stop_reading();
}

}  // namespace plugboard::sdk
