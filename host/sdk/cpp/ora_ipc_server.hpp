#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "plugboard/sdk/host_link.hpp"

namespace plugboard::sdk {

// The plugin's side of ora-ipc: the lifecycle, and the dispatch of requests to handlers that may answer later.
class OraIpcServer {
 public:
  // `id` is JSON, for `respond`. `params` is valid only during the call.
  using Handler = std::function<void(const std::string& id, wire::JsonView params)>;
  // Releases what the plugin holds, then calls `done`. It runs once: at $/deactivate, or else before the exit.
  using Cleanup = std::function<void(std::function<void()> done)>;

  OraIpcServer(EventLoop& loop, Cleanup cleanup);

  void handle(std::string_view method, Handler handler) { handlers_.emplace(method, std::move(handler)); }
  // `result` and `error` are JSON.
  void respond(std::string_view id, std::string_view result);
  void respond_error(std::string_view id, std::string_view error);
  [[nodiscard]] HostLink& host() { return host_; }

  // Serves until $/exit, a signal, or the end of stdin. Returns the exit status.
  int run();

 private:
  enum class Phase { created, initialized, running, deactivated };

  void on_request(const wire::Envelope& request);
  void on_lifecycle_request(const std::string& method, const wire::Envelope& request);
  void refuse(const wire::Envelope& request, int code, std::string_view message);
  void on_host_gone(const std::optional<Failure>& why);
  void clean_up(std::function<void()> done);

  EventLoop& loop_;
  Cleanup cleanup_;
  std::map<std::string, Handler, std::less<>> handlers_;
  HostLink host_;
  Phase phase_ = Phase::created;
  std::size_t unanswered_ = 0;
  bool cleaning_up_ = false;
  bool input_ended_ = false;
  bool told_to_exit_ = false;
  int exit_status_ = 0;
};

}  // namespace plugboard::sdk
