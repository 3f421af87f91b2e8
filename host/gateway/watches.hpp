#pragma once

#include <map>
#include <memory>
#include <string>

#include "plugboard/gateway/context.hpp"

namespace plugboard::gateway {

// The gateway's subscriptions to one MCP server's resources: one for each, however many clients want it.
class Watches : public std::enable_shared_from_this<Watches> {
 public:
  // The subscription ends with the last of these.
  using Watch = std::shared_ptr<void>;

  explicit Watches(ContextPtr context) : context_(std::move(context)) {}

  Watch add(const std::string& uri);
  // For each new process, which knows of no subscription.
  void move_to(const std::shared_ptr<runtime::Instance>& instance, bool is_modern);

 private:
  struct Entry {
    std::weak_ptr<void> watch;
    std::shared_ptr<CallHandle> listening;  // In the modern era it is a request that stays open.
  };

  void subscribe(const std::string& uri, Entry& entry);
  void unsubscribe(const std::string& uri);
  [[nodiscard]] std::shared_ptr<runtime::Instance> running_instance() const;

  ContextPtr context_;
  std::weak_ptr<runtime::Instance> instance_;
  bool is_modern_ = false;
  std::map<std::string, Entry> entries_;
};

}  // namespace plugboard::gateway
