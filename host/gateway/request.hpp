#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/gateway/channel.hpp"
#include "plugboard/gateway/context.hpp"
#include "plugboard/gateway/message.hpp"
#include "plugboard/gateway/response_form.hpp"
#include "plugboard/process/memory_budget.hpp"

namespace plugboard::gateway {

// The place of a level in mcp::kLogLevels.
using Severity = std::size_t;
std::optional<Severity> severity_of(wire::JsonView level);

// One request of a client. Whoever works on it keeps it. After its end, nothing more is sent for it.
class Request {
 public:
  Request(std::shared_ptr<Client> client, const Message& message, std::string_view revision,
          std::shared_ptr<Channel> channel, process::Claim memory);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request();

  [[nodiscard]] const ResponseForm& form() const { return form_; }
  [[nodiscard]] const std::string& id() const { return form_.id; }
  [[nodiscard]] const std::string& method() const { return form_.method; }
  [[nodiscard]] const wire::JsonMembers& params() const { return params_->members; }
  [[nodiscard]] const wire::JsonMembers& meta() const { return params_->meta; }
  [[nodiscard]] bool has_unique_keys() const { return has_unique_keys_; }
  [[nodiscard]] std::string_view revision() const { return form_.revision; }
  [[nodiscard]] bool is_modern() const { return revision() == mcp::revisions::kModern; }
  [[nodiscard]] Client& client() const { return *client_; }
  [[nodiscard]] wire::JsonView capabilities() const;
  // Nothing if the client has not asked for log messages.
  [[nodiscard]] std::optional<Severity> log_level() const;

  [[nodiscard]] bool is_open() const { return channel_ != nullptr; }
  // Null after its end.
  [[nodiscard]] const std::shared_ptr<Channel>& channel() const { return channel_; }
  bool notify(std::string_view method, std::string_view params);

  // `result` is a JSON object of either era.
  void succeed(std::string_view result);
  // The same in two steps: this takes what `response_with` has made of its form.
  void send_response(std::string response);
  // `error` is a JSON-RPC error object.
  void fail_with(std::string_view error);
  void fail(int code, std::string_view message, std::string_view data = {});
  // Ends it without a response.
  void cancel();
  // Replaces any earlier one.
  void on_cancel(std::function<void()> react) { on_cancel_ = std::move(react); }

 private:
  void end(std::string response, int error_code);

  std::shared_ptr<Client> client_;
  ResponseForm form_;
  std::shared_ptr<const KeptParams> params_;
  bool has_unique_keys_;
  std::shared_ptr<Channel> channel_;
  process::Claim memory_;
  std::function<void()> on_cancel_;
};
using RequestPtr = std::shared_ptr<Request>;

}  // namespace plugboard::gateway
