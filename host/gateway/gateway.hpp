#pragma once

#include <memory>

#include "plugboard/gateway/client.hpp"

namespace plugboard::gateway {

class Listening;
class Roster;

// Serves MCP's methods from a host's plugins, whatever the transport. The host must outlive it, and it its endpoints.
class Gateway {
 public:
  // `host_options` are those that the host was made with.
  Gateway(runtime::Host& host, runtime::HostOptions host_options, Options options);
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;
  ~Gateway();

  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] std::shared_ptr<Client> new_client();
  // For a gateway that will have no other.
  [[nodiscard]] std::shared_ptr<Client> new_sole_client();
  void count_calls_in(std::shared_ptr<http::Metrics> metrics) { context_->metrics = std::move(metrics); }
  // If it offers this plugin, it starts now the instance that its clients will share. Else false.
  bool start_early(const dialects::Manifest& plugin, const DoneHandler& done);
  // Ends the requests that would stay open for ever.
  void end_subscriptions();

 private:
  void serve(const RequestPtr& request);
  void initialize(Request& request);
  void set_log_level(Request& request) const;
  [[nodiscard]] std::string_view capabilities() const;

  std::shared_ptr<Context> context_;
  std::shared_ptr<Listening> listening_;
  std::shared_ptr<Roster> roster_;
};

}  // namespace plugboard::gateway
