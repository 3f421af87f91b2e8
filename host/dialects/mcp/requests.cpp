#include "plugboard/dialects/mcp/requests.hpp"

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::mcp {
namespace {

constexpr int kMaxRounds = 10;
constexpr std::string_view kInputRequired = "plugin_input_required";

}  // namespace

using wire::JsonView;
using wire::ObjectWriter;

struct Requests::Request {
  std::string method;
  rpc::CallOptions options;
  ReplyHandler on_reply;
  Clock::time_point sent_at = Clock::now();
  std::string token = {};
  std::string params = {};  // Of the first round, if there may be others.
  std::optional<rpc::Connection::CallId> id = {};
  int rounds = 0;

  // Between two rounds.
  std::string state = {};
  std::map<std::string, std::string> inputs = {};  // Empty for one that has not come yet.
  std::unique_ptr<process::Timer> timer = {};

  [[nodiscard]] Duration time_left() const { return options.deadline->length - (Clock::now() - sent_at); }
};

std::string client_capabilities(const ReverseHandlers& handlers) {
  ObjectWriter capabilities;
  for (const auto& [method, capability] : kQuestions) {
    if (handlers.contains(method)) capabilities.json(capability, "{}");
  }
  return capabilities.finish();
}

Requests::Requests(std::shared_ptr<rpc::Connection> connection, Agreement agreement, std::string plugin_id,
                   std::shared_ptr<const ReverseHandlers> handlers)
    : connection_(std::move(connection)),
      agreement_(std::move(agreement)),
      plugin_id_(std::move(plugin_id)),
      handlers_(std::move(handlers)),
      meta_(agreement_.is_modern() ? modern_meta(client_capabilities(*handlers_)) : "") {}

std::optional<rpc::Connection::CallId> Requests::send(std::string_view method, std::string_view params,
                                                      const rpc::CallOptions& options, ReplyHandler on_reply) {
  return send(method, wire::JsonMembers(JsonView(params)), options, std::move(on_reply));
}

std::optional<rpc::Connection::CallId> Requests::send(std::string_view method, const wire::JsonMembers& params,
                                                      const rpc::CallOptions& options, ReplyHandler on_reply) {
  const auto [own_token, own_capabilities] = params["_meta"].pick(meta::kProgressToken, meta::kCapabilities);
  if (own_token.present() && by_token_.contains(std::string(own_token.raw()))) {
    fail_later(connection_->loop(), std::move(on_reply),
               invalid_request(fmt::format("the progress token {} is that of an open call", describe(own_token))));
    return std::nullopt;
  }
  const auto request = std::make_shared<Request>(Request{std::string(method), options, std::move(on_reply)});
  request->token = own_token.raw();
  std::string meta = meta_;
  if (!own_token.present() && (method == kCallTool || (options.handle && options.handle->on_progress))) {
    ++tokens_made_;
    request->token.append(R"("plugboard-)").append(std::to_string(tokens_made_)).push_back('"');
    meta = ObjectWriter().verbatim(meta::kProgressToken, request->token).finish();
    // The two objects are joined as text, which spares each call a scan.
    if (!meta_.empty()) meta.replace(meta.size() - 1, 1, ",").append(meta_, 1);
  }
  if (!request->token.empty()) by_token_.emplace(request->token, options.handle);
  if (meta.empty() && params.is_all_in_whole()) return send_round(request, params.whole().raw());

  std::string whole = members_with_meta(params, JsonView(meta));
  const auto id = send_round(request, whole);
  // A caller that declares capabilities of its own answers the server's questions itself.
  if (agreement_.is_modern() && options.deadline && !own_capabilities.present()) request->params = std::move(whole);
  return id;
}

std::optional<rpc::Connection::CallId> Requests::send_round(const RequestPtr& request, std::string_view params) {
  rpc::CallOptions options = request->options;
  if (request->rounds > 0) options.deadline->length = request->time_left();
  ++request->rounds;
  request->id = connection_->call_with(
      options, request->method, params,
      [self = shared_from_this(), request](Result<Reply> reply) { self->on_answer(request, std::move(reply)); });
  return request->id;
}

void Requests::on_answer(const RequestPtr& request, Result<Reply> reply) {
  if (!reply) {
    const Failure& failure = reply.failure();
    const bool is_timeout = failure.kind == FailureKind::deadline;
    const bool is_cancelled = request->options.handle && request->options.handle->is_cancelled();
    if (failure.outcome == Outcome::outcome_unknown && request->id && (is_timeout || is_cancelled)) {
      connection_->notify(kCancelled, cancel_params(connection_->protocol().id_json(*request->id),
                                                    is_timeout ? "the time is up" : "the caller has cancelled"));
    }
    // The earlier rounds may have had an effect.
    const bool was_started = request->rounds > 1 && failure.outcome == Outcome::not_started;
    return end(request, was_started ? failure.with(Outcome::outcome_unknown) : failure);
  }
  const JsonView type = agreement_.is_modern() ? JsonView(reply->result)["resultType"] : JsonView();
  if (!type.present() || type.equals("complete") || request->params.empty()) return end(request, std::move(reply));
  if (type.equals("input_required")) return gather_input(request, JsonView(reply->result));
  end(request, cannot_finish(*request, failure_codes::kInvalidResult,
                             fmt::format(R"(its "resultType" is {}, which the host does not know)", describe(type))));
}

void Requests::gather_input(const RequestPtr& request, JsonView result) {
  const auto [questions, state] = result.pick("inputRequests", "requestState");
  if (questions.members().empty() && !state.is_string())
    return end(request, cannot_finish(*request, failure_codes::kInvalidResult, "it asks for input, and names none"));
  if (request->rounds == kMaxRounds) {
    return end(request, cannot_finish(*request, kInputRequired,
                                      fmt::format("it still asks for input after {} rounds", kMaxRounds)));
  }
  std::map<std::string, ReverseCall> calls;
  for (const auto& [key, question] : questions.members()) {
    const std::string method = question["method"].string();
    if (!handlers_->contains(method)) {
      return end(request,
                 cannot_finish(*request, kInputRequired,
                               fmt::format("it asks for {}, which the host did not offer", wire::quote(method))));
    }
    calls[key.string()] = {plugin_id_, method, std::string(question["params"].raw())};
  }
  request->state = state.is_string() ? state.raw() : "";
  request->inputs.clear();
  if (calls.empty()) return repeat(request);

  for (const auto& [key, call] : calls) request->inputs[key] = "";
  gathering_.push_back(request);
  const std::weak_ptr weak = request;
  const auto give_up = while_alive(weak_from_this(), [weak](Requests& self, const Failure& why) {
    if (const RequestPtr waiting = weak.lock()) self.end(waiting, why.with(Outcome::outcome_unknown));
  });
  const Failure timeout{FailureKind::deadline, std::string(failure_codes::kTimeout),
                        fmt::format("a question of {} was not answered in time ({})", connection_->peer(),
                                    request->options.deadline->setting)};
  request->timer = std::make_unique<process::Timer>(connection_->loop());
  request->timer->start(request->time_left(), [give_up, timeout] { give_up(timeout); });
  if (request->options.handle) request->options.handle->on_cancel([give_up] { give_up(call_cancelled()); });
  for (auto& [key, call] : calls) {
    const auto take = [weak, name = key, round = request->rounds](Requests& self, const ReverseAnswer& answer) {
      const RequestPtr waiting = weak.lock();
      if (waiting && waiting->rounds == round) self.take_input(waiting, name, answer);
    };
    if (request->on_reply) handlers_->find(call.method)->second(call, while_alive(weak_from_this(), take));
  }
}

void Requests::take_input(const RequestPtr& request, const std::string& key, const ReverseAnswer& answer) {
  if (!request->on_reply || !request->inputs.at(key).empty()) return;
  if (answer.is_error || !wire::is_valid_json(answer.json)) {
    const std::string cause = answer.is_error ? rpc::describe_error(wire::view_if_valid(answer.json)) : "no JSON";
    return end(request, cannot_finish(*request, kInputRequired, "its question was answered with " + cause));
  }
  request->inputs[key] = answer.json;
  for (const auto& [name, input] : request->inputs) {
    if (input.empty()) return;
  }
  request->timer->cancel();
  std::erase(gathering_, request);
  repeat(request);
}

void Requests::repeat(const RequestPtr& request) {
  ObjectWriter inputs;
  for (const auto& [key, input] : request->inputs) inputs.json(key, input);
  ObjectWriter params;
  for (const auto& [key, value] : JsonView(request->params).members()) {
    if (!key.equals("inputResponses") && !key.equals("requestState")) params.verbatim(key.string(), value.raw());
  }
  params.json("inputResponses", request->inputs.empty() ? "" : inputs.finish()).json("requestState", request->state);
  send_round(request, params.finish());
}

void Requests::end(const RequestPtr& request, Result<Reply> outcome) {
  if (!request->on_reply) return;
  by_token_.erase(request->token);
  if (request->timer) request->timer->cancel();
  const bool was_gathering = std::erase(gathering_, request) > 0;
  if (was_gathering && request->options.handle) request->options.handle->on_cancel(nullptr);
  std::exchange(request->on_reply, nullptr)(std::move(outcome));
}

void Requests::on_progress(JsonView params) const {
  const auto found = by_token_.find(std::string(params[meta::kProgressToken].raw()));
  const auto handle = found == by_token_.end() ? nullptr : found->second;
  if (handle && handle->on_progress) handle->on_progress(params.raw());
}

void Requests::on_closed(const Failure& why) {
  for (const RequestPtr& request : std::vector(gathering_)) end(request, why.with(Outcome::outcome_unknown));
}

Failure Requests::cannot_finish(const Request& request, std::string_view code, std::string_view why) const {
  return connection_->explained(
      {FailureKind::plugin, std::string(code),
       fmt::format("{} did not finish {}: {}", connection_->peer(), wire::quote(request.method), why),
       Outcome::completed});
}

}  // namespace plugboard::dialects::mcp
