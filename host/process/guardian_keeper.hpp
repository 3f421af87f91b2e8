#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/guardian.hpp"

namespace plugboard::process {

// While it lives, a guardian whose process is killed gets a new one.
class GuardianKeeper {
 public:
  // `on_news` gets a line for a log.
  GuardianKeeper(EventLoop& loop, std::shared_ptr<Guardian> guardian, std::function<void(std::string)> on_news);

 private:
  void watch();
  void replace();
  void renew_if_quiet();
  bool try_to_replace();

  EventLoop& loop_;
  std::shared_ptr<Guardian> guardian_;
  std::function<void(std::string)> on_news_;
  std::unique_ptr<Watch> death_;
  Timer next_try_;
};

}  // namespace plugboard::process
