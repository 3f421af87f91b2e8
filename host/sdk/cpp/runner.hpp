#pragma once

#include "plugboard/sdk/core.hpp"
#include "plugboard/sdk/server.hpp"

namespace plugboard::sdk {

// The core, linked to its host through a Server. Its thread is the loop's.
class Runner final : private HostLink, public Core {
 public:
  Runner(EventLoop& loop, Server& server, const Definition& definition);

  // Serves until the end. If a handler is stuck even then, it ends the process in place of returning.
  int serve();

  // Set by the dialect: why a request to the host, or a notification, cannot be sent.
  std::function<std::optional<std::string>(const std::string& method)> obstacle_to_request =
      [](const std::string& /*method*/) { return std::nullopt; };
  bool can_notify = true;

 private:
  void post(std::function<void()> work) override { process::post(loop_, std::move(work)); }
  void write_log(std::string_view line) override;
  bool send_notification(const std::string& method, const Json& params) override;
  Json send_request(const std::string& method, const Json& params) override;
  void leave_unanswered() override { server_.leave_unanswered(); }
  void fail_requests();

  EventLoop& loop_;
  Server& server_;
  process::Timer shutdown_timer_;
  std::set<rpc::Connection::CallId> requests_;  // Ours, to the host.
  std::vector<std::function<void()>> held_notifiers_;
  bool host_is_gone_ = false;
};

// Answers the request with a handler's value as the result, and anything else as an error.
Runner::EndingHandler plain_answer(Server& server, const wire::Envelope& request);

}  // namespace plugboard::sdk
