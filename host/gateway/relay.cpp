#include "plugboard/gateway/relay.hpp"

#include <fmt/format.h>

#include "plugboard/gateway/client.hpp"
#include "plugboard/gateway/failures.hpp"
#include "plugboard/gateway/request_state.hpp"
#include "plugboard/gateway/shapes.hpp"

namespace plugboard::gateway {

using wire::JsonView;
using wire::ObjectWriter;

void Relay::start(const PluginPtr& plugin, RequestPtr request, Send send, Finish finish) {
  const std::string state = request->is_modern() && !plugin->is_modern() ? state_for_server(*request) : "";
  if (state.empty()) {
    const auto relay = std::make_shared<Relay>(plugin, std::move(request), std::move(send), std::move(finish));
    return relay->begin();
  }
  // To start afresh would repeat the call.
  const std::shared_ptr<Relay> paused = plugin->traffic().find_paused(JsonView(state));
  if (!paused || paused->request_->method() != request->method())
    return request->fail(wire::error_codes::kInvalidParams, R"(the "requestState" is unknown, or has expired)");
  paused->resume(std::move(request));
}

void Relay::start(const PluginPtr& plugin, RequestPtr request, std::string params, Finish finish) {
  auto send = [params = std::move(params)](runtime::Instance& instance, const Request& asked, const std::string& extras,
                                           const std::shared_ptr<CallHandle>& handle, ReplyHandler on_reply) {
    ObjectWriter whole = members_but(JsonView(params), {"_meta", "inputResponses", "requestState"});
    for (const auto& [key, value] : JsonView(extras).members()) whole.verbatim(key.string(), value.raw());
    instance.call_method(asked.method(), whole.finish(), handle, std::move(on_reply));
  };
  start(plugin, std::move(request), std::move(send), std::move(finish));
}

Relay::Relay(const PluginPtr& plugin, RequestPtr request, Send send, Finish finish)
    : plugin_(*plugin), request_(std::move(request)), send_(std::move(send)), finish_(std::move(finish)) {}

void Relay::begin() {
  if (!request_->is_open()) return;
  ticket_ = plugin_.traffic().add(shared_from_this());
  switch_to(request_);
  if (!plugin_.queue() && plugin_.check_started()) return send_first_round();
  auto on_started = while_alive(weak_from_this(), [](Relay& self, const std::optional<Failure>& failure) {
    if (failure) return self.end(*failure);
    self.send_first_round();
  });
  if (!plugin_.queue()) return plugin_.when_started(std::move(on_started));
  const auto on_turn = [on_started](Relay& self, Result<CallQueue::Turn> turn) {
    if (!turn) return self.end(turn.failure());
    self.turn_ = std::move(*turn);
    self.plugin_.when_started(on_started);
  };
  plugin_.queue()->join(weak_from_this(), while_alive(weak_from_this(), on_turn));
}

void Relay::switch_to(RequestPtr request) {
  request_ = std::move(request);
  request_->on_cancel(while_alive(weak_from_this(), &Relay::on_cancelled));
  progress_.reset();
}

void Relay::send_first_round() {
  if (!request_->is_modern() || !plugin_.is_modern()) return send_round("");
  server_state_ = state_for_server(*request_);
  send_round(request_->params()["inputResponses"].raw());
}

void Relay::send_round(std::string_view answers) {
  if (has_ended()) return;
  ++rounds_;
  handle_ = std::make_shared<CallHandle>();
  if (const JsonView token = request_->meta()[mcp::meta::kProgressToken]; token.is_string() || token.is_number()) {
    handle_->on_progress = while_alive(
        weak_from_this(), [](Relay& self, std::string_view report) { self.pass_progress(JsonView(report)); });
  }
  std::string extras;
  if (plugin_.speaks_mcp()) {
    handle_->on_timeout = [weak = weak_from_this()] {
      const auto self = weak.lock();
      return self ? self->extra_time_for_questions() : std::nullopt;
    };
    const std::string meta = meta_for_server();
    extras = ObjectWriter()
                 .verbatim("_meta", meta == "{}" ? std::string_view() : meta)
                 .verbatim("inputResponses", answers)
                 .verbatim("requestState", server_state_)
                 .finish();
    if (extras == "{}") extras.clear();
  }
  if (const auto& metrics = plugin_.context().metrics) meter_ = metrics->begin(plugin_.id(), http::Metrics::Kind::call);
  send_(*plugin_.instance(), *request_, std::move(extras), handle_, while_alive(weak_from_this(), &Relay::on_reply));
}

// The host gives each call a progress token of its own, since two clients may well choose the same.
std::string Relay::meta_for_server() const {
  ObjectWriter meta =
      members_but(request_->meta(), {mcp::meta::kProgressToken, mcp::meta::kVersion, mcp::meta::kCapabilities,
                                     mcp::meta::kClientInfo, mcp::meta::kLogLevel});
  if (!plugin_.is_modern()) return meta.finish();
  meta.verbatim(mcp::meta::kCapabilities, capabilities_for_questions(request_->capabilities()));
  if (const auto level = request_->log_level()) meta.string(mcp::meta::kLogLevel, mcp::kLogLevels.at(*level));
  return meta.finish();
}

// Outside MCP a report may be any value. Progress must rise, and a client that is far behind loses some.
void Relay::pass_progress(JsonView report) {
  const auto [given, total, message] = report.pick("progress", "total", "message");
  const JsonView token = request_->meta()[mcp::meta::kProgressToken];
  const double progress = given.number().value_or(progress_.value_or(0) + 1);
  if (!token.present() || (progress_ && progress <= *progress_)) return;
  progress_ = progress;
  ObjectWriter params;
  params.json(mcp::meta::kProgressToken, token.raw());
  if (given.number()) {
    params.json("progress", given.raw()).json("total", total.is_number() ? total.raw() : "");
  } else {
    params.json("progress", fmt::format("{}", progress));
  }
  if (message.is_string() || report.is_string()) {
    params.json("message", message.raw_or(report.raw()));
  } else if (!given.number()) {
    params.string("message", wire::compact(report.raw()));
  }
  plugin_.catch_up();
  request_->notify(mcp::kProgress, params.finish());
}

void Relay::tell_of_withheld_log() {
  if (std::exchange(has_told_of_withheld_log_, true)) return;
  const std::string why =
      fmt::format("log messages of {} are withheld, as they may be another client's", plugin_.name());
  request_->notify(mcp::kLogMessage, ObjectWriter()
                                         .string("level", mcp::kLogLevels.at(*request_->log_level()))
                                         .string("logger", "plugboard")
                                         .string("data", why)
                                         .finish());
}

// The time that a person takes to answer is not the server's fault.
std::optional<Duration> Relay::extra_time_for_questions() {
  const Duration more = plugin_.call_timeout();
  if (extra_time_given_ > plugin_.context().options.question_timeout) return std::nullopt;
  if (!plugin_.traffic().has_waited_since(Clock::now() - more)) return std::nullopt;
  extra_time_given_ += more;
  return more;
}

void Relay::on_reply(Result<Reply>&& reply) {
  plugin_.catch_up();
  handle_.reset();
  if (meter_) meter_->end(reply);
  const bool may_still_run = !reply && reply.failure().outcome == Outcome::outcome_unknown && !reply.failure().exit;
  if (may_still_run) plugin_.traffic().withhold_logs_for(plugin_.call_timeout());
  if (is_paused()) {
    early_reply_bytes_ =
        process::Claim(process::MemoryBudget::of(plugin_.context().loop()), reply ? reply->result.size() : 0);
    early_reply_ = std::move(reply);
    return;
  }
  if (!reply) {
    // The earlier rounds may have had an effect.
    const bool was_started = rounds_ > 1 && reply.failure().outcome == Outcome::not_started;
    const Failure failure = redacted_if_shared(plugin_, reply.failure());
    return end(was_started ? failure.with(Outcome::outcome_unknown) : failure);
  }
  const JsonView type = plugin_.is_modern() ? JsonView(reply->result)["resultType"] : JsonView();
  if (!type.present() || type.equals("complete") || !request_->is_open()) return end(std::move(reply));
  if (!type.equals("input_required"))
    return end(cannot_finish(fmt::format(R"(its "resultType" is {}, which the host does not know)", describe(type))));
  if (!request_->is_modern()) return ask_client(JsonView(reply->result));
  const JsonView result(reply->result);
  const std::string state = state_for_client(*request_, plugin_.id(), result["requestState"]);
  request_->succeed(members_but(result, {"requestState"}).verbatim("requestState", state).finish());
  release();
}

// A plugin that takes one call at a time would lose its process, which others use too. So its call runs out.
void Relay::on_cancelled() {
  if (!handle_) return release();
  const bool is_sent = plugin_.instance() && plugin_.instance()->state() == runtime::State::running;
  if (plugin_.queue() && is_sent) return;
  // A copy, since the cancel ends the call, and that resets `handle_`.
  const std::shared_ptr<CallHandle> handle = handle_;
  handle->cancel();
}

void Relay::end(Result<Reply>&& outcome) {
  const auto self = shared_from_this();
  release();
  if (request_->is_open()) finish_(request_, std::move(outcome));
}

void Relay::release() {
  if (has_ended()) return;
  const auto self = shared_from_this();
  static const dialects::ReverseAnswer ended = unanswerable("the call that it was for has ended");
  drop_questions(ended);
  turn_.reset();
  plugin_.traffic().remove(std::exchange(ticket_, 0));
}

Failure Relay::cannot_finish(std::string_view why) const {
  return {FailureKind::plugin, "plugin_input_required",
          fmt::format("{} did not finish {}: {}", plugin_.name(), request_->method(), why), Outcome::outcome_unknown};
}

}  // namespace plugboard::gateway
