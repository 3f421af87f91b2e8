#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "plugboard/conformance/target.hpp"

namespace plugboard::conformance {

// A call that takes this long can be cancelled while it works.
inline constexpr Duration kLastingTime = std::chrono::milliseconds(500);

// A call that takes less may be repeated for each rule that needs it.
inline constexpr Duration kQuickCallTime = std::chrono::seconds(2);

// How the calls of one of the plugin's tools, or of its own methods, have gone.
struct ToolRecord {
  std::size_t calls = 0;
  std::optional<SafeCall> good_call = {};     // The first that succeeded.
  std::optional<SafeCall> calling_back = {};  // The first during which the plugin called its host.
  Duration longest_call = {};
  std::string trouble = {};  // How the first call failed, or why none could be made.
  bool is_broken = false;    // A call got no answer.
  Duration good_call_time = {};
  std::optional<SafeCall> lasting_call = {};  // The quickest that succeeded, and took `kLastingTime` or more.
  Duration lasting_call_time = {};
  Duration total_time = {};
  std::size_t calls_left_out = 0;        // Generated ones, since it is slow.
  bool has_succeeded_otherwise = false;  // With a host that offers more than the usual one.

  [[nodiscard]] bool has_quick_good_call() const { return good_call && !is_broken && good_call_time < kQuickCallTime; }
};

// What the conversations of one run have learnt so far. Any thread may use it.
class Ledger {
 public:
  // A fact is the id of a rule that failed, a rule's `occasion`, a method that --reverse has answered, or a credential
  // that the user has been told of. Gives whether it is new.
  bool note(std::string_view fact);
  [[nodiscard]] bool has(std::string_view fact) const;

  // Only the first counts.
  void note_start(Duration time);
  [[nodiscard]] std::optional<Duration> first_start() const;

  // What stands in for the suite's idle method, if the plugin does not answer that.
  void set_spare_method(std::string_view method);
  [[nodiscard]] std::string_view spare_method() const;

  template <typename Change>
  void change_tool(const std::string& name, Change change) {
    const std::lock_guard lock(mutex_);
    change(tools_[name]);
  }
  [[nodiscard]] std::map<std::string, ToolRecord> tools() const;

 private:
  mutable std::mutex mutex_;
  std::set<std::string_view> facts_;
  std::optional<Duration> first_start_;
  std::string_view spare_method_;
  std::map<std::string, ToolRecord> tools_;
};

}  // namespace plugboard::conformance
