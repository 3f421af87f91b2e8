#pragma once

#include <map>
#include <memory>
#include <string>

#include "plugboard/gateway/context.hpp"

namespace plugboard::gateway {

// The gateway's subscriptions to one MCP server's resources: one for each, however many clients want it.
class Watches : public std::enable_shared_from_this<Watches> {
 public:
  // The subscription ends with the last of these. It keeps its Watches.
  using Watch = std::shared_ptr<void>;

  explicit Watches(ContextPtr context) : context_(std::move(context)), timer_(context_->loop()) {}

  Watch add(const std::string& uri);
  // For each new process, which knows of no subscription.
  void move_to(const std::shared_ptr<runtime::Instance>& instance, bool is_modern);
  // For a modern server that has ended a subscription.
  void renew_later();

 private:
  void remove(const std::string& uri);
  void tell_server(std::string_view legacy_method, const std::string& uri);
  void listen();
  void report(const Result<Reply>& reply) const;
  [[nodiscard]] std::shared_ptr<runtime::Instance> running_instance() const;

  ContextPtr context_;
  std::weak_ptr<runtime::Instance> instance_;
  bool is_modern_ = false;
  std::map<std::string, std::weak_ptr<void>> watches_;
  // In the modern era one request stays open for them all, and is replaced when they change.
  std::shared_ptr<CallHandle> listening_;
  process::Timer timer_;
};

}  // namespace plugboard::gateway
