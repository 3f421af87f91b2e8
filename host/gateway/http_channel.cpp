#include "plugboard/gateway/http_channel.hpp"

#include <boost/url/grammar/ci_string.hpp>

#include "plugboard/gateway/client.hpp"
#include "plugboard/http/accept.hpp"
#include "plugboard/process/memory_budget.hpp"

namespace plugboard::gateway {
namespace {

int modern_status_for(int error_code) {
  if (error_code == wire::error_codes::kMethodNotFound) return 404;
  const bool is_of_transport = error_code == mcp::error_codes::kHeaderMismatch ||
                               error_code == mcp::error_codes::kMissingCapability ||
                               error_code == mcp::error_codes::kUnsupportedVersion;
  return is_of_transport ? 400 : 200;
}

// The most exact range that the header lists decides. A weight of 0 refuses.
bool allows(std::string_view accept, std::string_view type, std::string_view family) {
  for (const std::string_view range : {type, family, std::string_view("*/*")}) {
    if (const auto weight = http::weight_of(range, accept)) return *weight > 0;
  }
  return false;
}

Accepted accepted_by(const http::Request& request) {
  const std::string_view accept = request.header("Accept").value_or("*/*");
  return {allows(accept, "application/json", "application/*"), allows(accept, "text/event-stream", "text/*")};
}

}  // namespace

// Server-sent events that the client has not taken yet.
class HttpChannel::Events final : public http::BodySource {
 public:
  Events(EventLoop& loop, std::function<void()> on_dropped)
      : loop_(loop), memory_(process::MemoryBudget::of(loop)), on_dropped_(std::move(on_dropped)) {}
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events() override {
    if (on_dropped_) process::post(loop_, std::move(on_dropped_));
  }

  bool has_room_for(std::size_t bytes, std::size_t limit) {
    return unsent_.size() <= limit && memory_.try_set(unsent_.size() + bytes);
  }
  void push(std::string_view message) {
    unsent_.append("event: message\ndata: ").append(message).append("\n\n");
    wake();
  }
  void end() {
    on_dropped_ = nullptr;
    has_ended_ = true;
    wake();
  }

  bool read(std::string& out) override {
    out += std::exchange(unsent_, {});
    memory_.set(0);
    return !has_ended_;
  }
  void when_ready(std::function<void()> on_ready) override {
    on_ready_ = std::move(on_ready);
    if (has_ended_ || !unsent_.empty()) wake();
  }
  [[nodiscard]] std::string_view filler() const override { return "\n"; }
  [[nodiscard]] std::string_view keep_alive() const override { return http::kEventStreamComment; }

 private:
  void wake() {
    memory_.set(unsent_.size());
    if (on_ready_) process::post(loop_, std::exchange(on_ready_, nullptr));
  }

  EventLoop& loop_;
  std::string unsent_;
  process::Claim memory_;
  std::function<void()> on_ready_;
  std::function<void()> on_dropped_;
  bool has_ended_ = false;
};

bool starts_in_any_case(std::string_view text, std::string_view start) {
  return boost::urls::grammar::ci_is_equal(text.substr(0, start.size()), start);
}

HttpChannel::HttpChannel(const Context& context, const http::Request& request,
                         std::shared_ptr<http::Responder> responder)
    : context_(context), accepted_(accepted_by(request)), responder_(std::move(responder)) {}

void HttpChannel::treat_as_modern(const http::Request& request) {
  is_modern_ = true;
  for (const auto& each : request.headers) {
    if (starts_in_any_case(each.first, "Mcp-Param-")) mirrored_.headers.push_back(each);
  }
}

void HttpChannel::refuse_with(int status, wire::JsonView id, std::string_view error) {
  respond({status, error_response(id, error)});
}

void HttpChannel::when_client_gone(std::function<void()> on_gone) {
  on_gone_ = std::move(on_gone);
  responder_->when_client_gone(while_alive(weak_from_this(), &HttpChannel::report_gone));
}

void HttpChannel::report_gone() {
  if (on_gone_) std::exchange(on_gone_, nullptr)();
}

void HttpChannel::respond(http::Response response) {
  if (on_head) std::exchange(on_head, nullptr)(response.headers);
  std::exchange(responder_, nullptr)->respond(std::move(response));
}

void HttpChannel::open_stream() {
  const auto events =
      std::make_shared<Events>(context_.loop(), while_alive(weak_from_this(), &HttpChannel::report_gone));
  events_ = events;
  // Else nginx holds the events back.
  respond({.content_type = "text/event-stream", .headers = {{"X-Accel-Buffering", "no"}}, .stream = events});
}

bool HttpChannel::send(std::string message) {
  if (responder_ && accepted_.stream) open_stream();
  const auto events = events_.lock();
  if (!events) return false;
  if (!events->has_room_for(message.size(), context_.host_options.streams.max_bytes)) {
    if (!std::exchange(has_fallen_behind_, true)) context_.warn(std::string(kClientIsBehind));
    return false;
  }
  events->push(message);
  return true;
}

void HttpChannel::end(std::string response, int error_code) {
  on_gone_ = nullptr;
  const int status = is_modern_ ? modern_status_for(error_code) : 200;
  if (responder_ && response.empty() && !is_for_request) return respond({202});
  if (responder_ && !response.empty() && (accepted_.json || status != 200))
    return respond({status, std::move(response)});
  if (responder_) open_stream();
  const auto events = std::exchange(events_, {}).lock();
  if (!events) return;
  if (!response.empty()) events->push(response);
  events->end();
}

}  // namespace plugboard::gateway
