#include "plugboard/gateway/request.hpp"

#include <algorithm>

#include "plugboard/gateway/client.hpp"
#include "plugboard/gateway/failures.hpp"
#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::gateway {

std::optional<Severity> severity_of(wire::JsonView level) {
  const auto* const found = std::ranges::find(mcp::kLogLevels, level.string());
  if (found == mcp::kLogLevels.end()) return std::nullopt;
  return found - mcp::kLogLevels.begin();
}

Request::Request(std::shared_ptr<Client> client, const Message& message, std::string_view revision,
                 std::shared_ptr<Channel> channel, process::Claim memory)
    : client_(std::move(client)),
      form_{std::string(message.id.raw()), message.method.string(), revision},
      params_(message.kept),
      has_unique_keys_(message.has_unique_keys),
      channel_(std::move(channel)),
      memory_(std::move(memory)) {}

Request::~Request() {
  if (is_open()) client_->forget(*this);
}

wire::JsonView Request::capabilities() const {
  return is_modern() ? meta()[mcp::meta::kCapabilities] : wire::JsonView(client_->session.capabilities);
}

std::optional<Severity> Request::log_level() const {
  return is_modern() ? severity_of(meta()[mcp::meta::kLogLevel]) : client_->session.log_level;
}

bool Request::notify(std::string_view method, std::string_view params) {
  return is_open() && channel_->send(wire::encode_notification(method, wire::compact(params)));
}

void Request::succeed(std::string_view result) {
  if (is_open()) send_response(response_with(form_, wire::JsonMembers(wire::JsonView(result))));
}

void Request::send_response(std::string response) {
  if (!is_open()) return;
  if (response.size() <= process::MemoryBudget::kSmallBytes) return end(std::move(response), 0);
  const auto budget = process::MemoryBudget::of(client_->context().loop());
  if (budget->has_room_for(response.size())) return end(std::move(response), 0);
  Failure dropped = rpc::no_room_for("the result", *budget).with(Outcome::completed);
  dropped.message += "; the request was served, and its result is dropped";
  fail_request(*this, dropped);
}

void Request::fail_with(std::string_view error) {
  const auto code = code_of_error(wire::JsonView(error));
  end(wire::encode_error(id(), wire::compact(error)), static_cast<int>(code));
}

void Request::fail(int code, std::string_view message, std::string_view data) {
  fail_with(wire::error_object(code, message, data));
}

void Request::cancel() {
  const std::function<void()> react = std::exchange(on_cancel_, nullptr);
  end("", 0);
  if (react) react();
}

void Request::end(std::string response, int error_code) {
  if (!is_open()) return;
  on_cancel_ = nullptr;
  client_->forget(*this);
  std::exchange(channel_, nullptr)->end(std::move(response), error_code);
}

}  // namespace plugboard::gateway
