#pragma once

#include <memory>
#include <set>
#include <vector>

#include "plugboard/dialects/mcp/catalogue.hpp"
#include "plugboard/dialects/mcp/requests.hpp"

namespace plugboard::dialects::mcp {

// Keeps the catalogue up to date with a server: reads all pages of its list, and again whenever that has changed.
class ToolList : public std::enable_shared_from_this<ToolList> {
 public:
  struct Owner {
    std::function<void()> on_changed;
    std::function<void(const std::string&)> on_warning;
  };

  ToolList(std::shared_ptr<Requests> requests, Settings settings, rpc::Deadline deadline, Owner owner);

  void read_first(DoneHandler done);
  // The server says that its list has changed.
  void mark_stale();
  [[nodiscard]] bool is_stale() const { return is_stale_ || reading_.has_value(); }
  // Calls back once the list has been read again, or that has failed. Only while it is stale.
  void when_read(std::function<void()> then);
  void on_closed();

  [[nodiscard]] const Catalogue& catalogue() const { return catalogue_; }

 private:
  struct Reading {
    Catalogue catalogue = {};
    std::set<std::string> cursors = {};
    std::vector<std::function<void()>> waiting = {};
    Clock::time_point started = Clock::now();
  };

  void schedule_read();
  void read();
  void ask_for_page(std::string_view params);
  void take_page(wire::JsonView page);
  void reject(std::string_view fault);
  void finish(std::optional<Failure> failure);

  std::shared_ptr<Requests> requests_;
  Settings settings_;
  rpc::Deadline deadline_;
  Owner owner_;
  Catalogue catalogue_;
  std::optional<Reading> reading_;
  DoneHandler on_first_read_;
  std::vector<std::function<void()>> waiting_;  // For a reading that has not begun.
  process::Timer timer_;
  Duration pause_ = {};  // Between readings. It grows while they find nothing new.
  Clock::time_point last_read_ = {};
  bool is_stale_ = false;
};

}  // namespace plugboard::dialects::mcp
