#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/process/worker.hpp"
#include "plugboard/rpc/result.hpp"

namespace plugboard::runtime {

// One read of the disk at a time, off the loop. Those who ask while it is under way share the next, so that each sees
// what was on the disk when it asked, or later.
template <typename Value>
class SharedRead : public std::enable_shared_from_this<SharedRead<Value>> {
 public:
  using Handler = std::function<void(const Result<Value>&)>;
  static constexpr Duration kPatience = std::chrono::seconds(10);

  explicit SharedRead(EventLoop& loop) : loop_(loop), worker_(loop), deadline_(loop) {}

  // `subject` names what `read` reads, and must stay the same until this is idle again.
  void ask(const std::string& subject, std::function<Value()> read, Handler on_read) {
    if (is_overdue_) return fail_later(loop_, std::move(on_read), overdue());
    subject_ = subject;
    read_ = std::move(read);
    next_.push_back(std::move(on_read));
    if (is_idle()) begin();
  }
  // Fails all who wait, before it returns.
  void fail_all(const Failure& why) {
    tell(std::exchange(current_, {}), why);
    tell(std::exchange(next_, {}), why);
  }
  [[nodiscard]] bool is_idle() const { return worker_.backlog() == 0; }
  [[nodiscard]] const std::string& subject() const { return subject_; }

 private:
  void begin() {
    const auto self = this->weak_from_this();
    current_ = std::exchange(next_, {});
    deadline_.start(kPatience, while_alive(self, [](SharedRead& it) {
                      it.is_overdue_ = true;
                      it.fail_all(it.overdue());
                    }));
    worker_.run(read_, while_alive(self, [](SharedRead& it, Value value) { it.finish(std::move(value)); }),
                while_alive(self, [](SharedRead& it, const std::exception_ptr& thrown) {
                  it.finish(refusal(FailureKind::plugin, "scan_failed",
                                    "cannot read " + it.subject_ + ": " + process::describe(thrown)));
                }));
  }

  void finish(const Result<Value>& result) {
    deadline_.cancel();
    is_overdue_ = false;
    const std::vector<Handler> answered = std::exchange(current_, {});
    if (!next_.empty()) begin();
    tell(answered, result);
  }

  void tell(const std::vector<Handler>& handlers, const Result<Value>& result) const {
    for (const Handler& handler : handlers) process::call_guarded(loop_, [&] { handler(result); });
  }

  [[nodiscard]] Failure overdue() const {
    return refusal(FailureKind::deadline, "scan_timeout",
                   "reading " + subject_ + " has taken over 10 s; a file there may be on a disk that does not answer");
  }

  EventLoop& loop_;
  process::Worker worker_;
  process::Timer deadline_;
  std::string subject_;
  std::function<Value()> read_;
  std::vector<Handler> current_;
  std::vector<Handler> next_;
  bool is_overdue_ = false;
};

}  // namespace plugboard::runtime
