#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/inspector/fault_finder.hpp"
#include "plugboard/pages/traffic_rows.hpp"

namespace plugboard::inspector {

// The latest of all that has passed between the inspector and the plugin's processes, for the page and for a
// transcript. Past its limits, the oldest goes.
class TrafficLog {
 public:
  explicit TrafficLog(std::function<void()> on_change) : on_change_(std::move(on_change)) {}

  // What follows is of a plugin that is started afresh.
  void begin(const dialects::Dialect& dialect);
  void add(rpc::Traffic entry);
  void note(std::string_view text);

  // The numbers of the oldest row that is kept, and of the next to come.
  [[nodiscard]] std::uint64_t first_row() const { return rows_.count() - row_json_.size(); }
  [[nodiscard]] std::uint64_t next_row() const { return rows_.count(); }
  [[nodiscard]] const std::string& row(std::uint64_t number) const { return row_json_[number - first_row()]; }

  // Of one process, since only that can be replayed: the last that began no later than this row. Nothing if there is
  // none.
  [[nodiscard]] std::optional<std::string> transcript(std::uint64_t row) const;

 private:
  static constexpr std::size_t kShownBytes = 64 * 1024;

  struct Kept {
    rpc::Traffic entry;
    std::uint64_t first_row;
    std::uint64_t process;  // Counted from 0.
    const dialects::Dialect* dialect;
  };

  [[nodiscard]] double now() const;
  void keep_row(std::string json);
  void drop_oldest();

  std::function<void()> on_change_;
  Clock::time_point started_ = Clock::now();
  const dialects::Dialect* dialect_ = nullptr;
  FaultFinder faults_;
  pages::TrafficRows rows_{kShownBytes};
  std::deque<std::string> row_json_;
  std::deque<Kept> entries_;
  std::size_t bytes_ = 0;
  std::uint64_t process_ = 0;
  std::optional<std::uint64_t> incomplete_process_;  // That of the last entry to be dropped.
};

}  // namespace plugboard::inspector
