#include "plugboard/rpc/peer.hpp"

#include <fmt/format.h>

#include "plugboard/process/signals.hpp"
#include "plugboard/process/subprocess.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/rpc/traffic_tap.hpp"
#include "plugboard/rpc/unfinished_message.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::rpc {
namespace {

// A dying process closes its pipes a moment before its exit can be seen, and the exit status is the better message.
constexpr auto kExitAfterPipeCloses = std::chrono::milliseconds(250);
constexpr auto kPauseInOutput = std::chrono::seconds(1);

// Any other error answers the call, and stderr has nothing to add.
bool is_internal_error(wire::JsonView error) {
  constexpr int kServerError = -32000;
  const auto code = error["code"].integer();
  return code == wire::error_codes::kInternalError || code == kServerError;
}

std::vector<std::string> lines_to_quote(const process::LogRing& log) {
  constexpr std::size_t kQuotedLines = 10;
  std::vector<std::string> lines = log.last_lines(10 * kQuotedLines);
  // JavaScript and Java print an error above its stack, which would push it out.
  std::erase_if(lines, [](const std::string& line) {
    return line.empty() || line.starts_with("    at ") || line.starts_with("\tat ");
  });
  std::vector<std::string> quoted;
  for (const std::string& line : std::span(lines).last(std::min(lines.size(), kQuotedLines)))
    quoted.push_back(wire::printable(line, 300));
  return quoted;
}

}  // namespace

std::string quote_log(const process::LogRing& log) { return with_log({}, log).message; }

std::string quote_log_lines(const std::vector<std::string>& lines) {
  return lines.empty() ? "" : fmt::format("; its last stderr lines: {}", fmt::join(lines, " | "));
}

Failure with_log(Failure failure, const process::LogRing& log) {
  if (!failure.log_lines.empty()) return failure;
  failure.log_lines = lines_to_quote(log);
  failure.message += quote_log_lines(failure.log_lines);
  return failure;
}

Result<std::shared_ptr<Peer>> Peer::start(EventLoop& loop, const Protocol& protocol, Options options,
                                          Connection::Handlers handlers) {
  const process::Command command = std::move(options.command);
  options.command = {};
  auto peer = std::make_shared<Peer>(loop, std::move(options));
  const std::weak_ptr self = peer;
  auto outcome = process::Subprocess::start(
      loop, command, peer->options_.guardian,
      {.on_output = while_alive(self, &Peer::feed),
       .on_errors = while_alive(self, &Peer::log),
       .on_output_end =
           while_alive(self, [](Peer& it) { it.expect_exit_soon(failure_codes::kEnded, "closed its stdout"); }),
       .on_input_broken =
           while_alive(self, [](Peer& it) { it.expect_exit_soon(failure_codes::kStdinFailed, "closed its stdin"); }),
       .on_exit = while_alive(self, [](Peer& it, process::ExitStatus status) { it.finish(status.describe()); })});
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) {
    return refusal(FailureKind::plugin, error->not_found ? failure_codes::kNoExecutable : failure_codes::kSpawnFailed,
                   fmt::format("{}: {}", peer->options_.name, wire::printable(error->message)));
  }
  peer->process_ = std::get<std::shared_ptr<process::Subprocess>>(std::move(outcome));
  peer->open_tap(protocol, command);
  peer->limit_output();
  peer->connect(protocol, std::move(handlers));
  return peer;
}

Peer::Peer(EventLoop& loop, Options options) : loop_(loop), options_(std::move(options)), timer_(loop) {}

Peer::~Peer() = default;

void Peer::open_tap(const Protocol& protocol, const process::Command& command) {
  redactor_ = std::make_unique<Redactor>(options_.log);
  redactor_->learn_from(command.environment);
  redactor_->learn_from_command(command.argv);
  std::function<void(Traffic)> reader;
  if (options_.on_traffic) {
    // On a later turn, so that a reader may do anything at all.
    reader = [&loop = loop_, on_traffic = options_.on_traffic, pid = pid()](Traffic traffic) {
      traffic.pid = pid;
      process::post(loop, [on_traffic, traffic = std::move(traffic)]() mutable { on_traffic(std::move(traffic)); });
    };
    process_->input().observe(
        while_alive(weak_from_this(), [](Peer& self, std::string_view bytes) { self.tap_->wrote(Side::host, bytes); }));
  }
  if (options_.on_unfinished_output) pause_timer_.emplace(loop_);
  tap_ = std::make_unique<TrafficTap>(protocol, *redactor_, std::move(reader));
}

void Peer::limit_output() {
  process_->output().share_the_loop();
  process_->errors().share_the_loop();
  const auto give_up = [](Peer& self) {
    self.connection_->close(no_room_for("an unfinished message of " + self.options_.name, self.unfinished_->budget()));
  };
  unfinished_ = std::make_unique<UnfinishedMessage>(loop_, process_->output(), while_alive(weak_from_this(), give_up));
}

void Peer::connect(const Protocol& protocol, Connection::Handlers handlers) {
  handlers.keep_alive = [this] { return shared_from_this(); };
  handlers.hold_input = [this] { return hold(); };
  handlers.resume_input = while_alive(weak_from_this(), [](Peer& self) { self.pass_output_on({}); });
  handlers.on_secret = [this](wire::JsonView secret) { redactor_->learn(secret); };
  handlers.on_invalid_frame = [this](std::string_view bytes) { redactor_->learn_from_text(bytes); };
  handlers.explain = [this](Failure failure) { return explain(std::move(failure)); };
  handlers.on_discarded = [this](std::string_view what) {
    const std::string line = fmt::format("[plugboard] skipped {}", what);
    tap_->note(line);
    pass_log_on(line + '\n');
  };
  handlers.on_closed = [this, on_closed = std::move(handlers.on_closed)](const Failure& why) {
    process_->input().close();
    unfinished_->forget();
    if (!terminating_) process_->child().kill();
    if (on_closed) on_closed(why);
  };
  connection_.emplace(loop_, protocol, process_->input(), options_.name, std::move(handlers), options_.limits);
}

Failure Peer::explain(Failure failure) {
  const bool is_timeout = failure.kind == FailureKind::deadline;
  if (is_timeout && unfinished_->waits_for_room())
    failure.message += "; " + no_room_for("the rest of its output", unfinished_->budget()).message;
  if (is_timeout || is_internal_error(wire::JsonView(failure.rpc))) {
    catch_up_with_log();
    failure = with_log(std::move(failure), *options_.log);
  }
  return redactor_->failure(std::move(failure));
}

void Peer::catch_up_with_log() { process_->errors().catch_up(); }

int Peer::pid() const { return process_->child().pid(); }

process::Hold Peer::hold() { return process_->output().hold(); }

void Peer::when_drained(std::function<void()> on_drained) { process_->input().when_drained(std::move(on_drained)); }

void Peer::close_stdin() {
  if (!process_->input().is_open()) return;
  process_->input().finish();
  if (options_.on_traffic)
    when_drained(while_alive(weak_from_this(), [](Peer& self) { self.tap_->host_closed_stdin(); }));
}

void Peer::feed(std::string_view bytes) {
  tap_->wrote(Side::plugin, bytes);
  watch_for_pause();
  pass_output_on(bytes);
}

void Peer::pass_output_on(std::string_view bytes) {
  unfinished_->count_after([&] {
    process::call_guarded(loop_, [&] { connection_->feed(bytes); });
    return connection_->closed() ? 0 : connection_->held_input_bytes();
  });
}

void Peer::log(std::string_view bytes) {
  tap_->wrote(Side::log, bytes);
  watch_for_pause();
  pass_log_on(bytes);
}

void Peer::watch_for_pause() {
  if (!pause_timer_) return;
  const auto report_unfinished = [](Peer& self) {
    for (const Side side : {Side::plugin, Side::log}) {
      std::string start = self.tap_->unfinished(side);
      if (!start.empty()) self.options_.on_unfinished_output(side, std::move(start));
    }
  };
  pause_timer_->start(kPauseInOutput, while_alive(weak_from_this(), report_unfinished));
}

void Peer::pass_log_on(std::string_view bytes) const {
  if (options_.on_log) process::call_guarded(loop_, [&] { options_.on_log(bytes); });
}

void Peer::expect_exit_soon(std::string_view code, std::string_view what_happened) {
  if (stopping_ || exit_awaited_) return;
  exit_awaited_ = true;
  const auto give_up = [code, what_happened](Peer& self) { self.connection_->close(self.ending(code, what_happened)); };
  timer_.start(kExitAfterPipeCloses, while_alive(weak_from_this(), give_up));
}

void Peer::stop(std::vector<StopStage> stages, std::function<void()> on_stopped) {
  if (reaped_) return process::post(loop_, std::move(on_stopped));
  on_stopped_.push_back(std::move(on_stopped));
  if (on_stopped_.size() > 1 || terminating_) return;
  expect_exit();
  stages_ = std::move(stages);
  run_stage(0);
}

void Peer::terminate(const Failure& why, Duration patience) {
  if (connection_->closed()) return;
  terminating_ = true;
  exit_awaited_ = true;
  stages_ = {{StopStage::Action::terminate, patience}};
  run_stage(0);
  connection_->close(why);
}

void Peer::run_stage(std::size_t index) {
  if (index == stages_.size()) return process_->child().kill();
  const auto [action, patience] = stages_[index];
  if (action == StopStage::Action::close_stdin) close_stdin();
  if (action == StopStage::Action::terminate) process_->child().terminate();
  timer_.start(patience, while_alive(weak_from_this(), [index](Peer& self) { self.run_stage(index + 1); }));
}

void Peer::kill_now() {
  expect_exit();
  if (!reaped_) finish("was killed");
}

void Peer::finish(std::string_view what_happened) {
  const auto self = shared_from_this();
  reaped_ = true;
  process_->kill_now();
  tap_->plugin_exited(process_->exit().value_or(process::ExitStatus{.signal = process::signals::kKill}));
  process::call_guarded(loop_, [this] { connection_->end_input(); });
  timer_.cancel();
  connection_->close(ending(failure_codes::kEnded, what_happened));
  for (const auto& on_stopped : std::exchange(on_stopped_, {})) {
    // The last of the traffic has been posted, and a reader must have that by the time it hears of the stop.
    if (options_.on_traffic) {
      process::post(loop_, on_stopped);
    } else {
      process::call_guarded(loop_, on_stopped);
    }
  }
}

Failure Peer::ending(std::string_view code, std::string_view what_happened) const {
  if (stopping_) {
    return {FailureKind::plugin, std::string(failure_codes::kStopping),
            fmt::format("{} was stopped before it answered", options_.name)};
  }
  const auto cut_short = connection_->finding_at_end();
  // A host that reads lines takes what stands before the end of the stream as one, and finds it malformed.
  const Protocol& protocol = connection_->protocol();
  if (cut_short && !has_header(protocol.framing) && protocol.bad_message == Protocol::BadMessage::ends_connection) {
    code = failure_codes::kMalformedJson;
  }
  const std::string message =
      fmt::format("{} {}{}", options_.name, what_happened, cut_short ? "; " + cut_short->message : "");
  return with_log({.code = std::string(code), .message = message, .exit = process_->exit()}, *options_.log);
}

}  // namespace plugboard::rpc
