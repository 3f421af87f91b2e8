#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/inspector/fault_finder.hpp"
#include "plugboard/inspector/transcripts.hpp"
#include "plugboard/pages/traffic_rows.hpp"

namespace plugboard::inspector {

// All that passes between the inspector and the plugin's processes, as rows for the page. Past its limits, the oldest
// goes.
class TrafficLog {
 public:
  explicit TrafficLog(std::function<void()> on_change) : on_change_(std::move(on_change)) {}

  // That of the processes to come.
  void set_dialect(const dialects::Dialect& dialect) { dialect_ = &dialect; }
  void add(rpc::Traffic entry);
  void note(std::string_view text);
  // For output that has stopped at `start`, short of the end of its message or line.
  void note_unfinished(rpc::Side side, std::string_view start);

  // The numbers of the oldest row that is kept, and of the next to come.
  [[nodiscard]] std::uint64_t first_row() const { return rows_.count() - row_json_.size(); }
  [[nodiscard]] std::uint64_t next_row() const { return rows_.count(); }
  [[nodiscard]] const std::string& row(std::uint64_t number) const { return row_json_[number - first_row()]; }

  [[nodiscard]] const Transcripts& transcripts() const { return transcripts_; }

 private:
  static constexpr std::size_t kShownBytes = 64 * 1024;

  [[nodiscard]] double now() const;
  void keep_row(std::string json);

  std::function<void()> on_change_;
  Clock::time_point started_ = Clock::now();
  const dialects::Dialect* dialect_ = nullptr;
  std::map<int, FaultFinder> fault_finders_;  // By pid. An Executa plugin may have a process for each call.
  Transcripts transcripts_;
  pages::TrafficRows rows_{kShownBytes};
  std::deque<std::string> row_json_;
  std::size_t bytes_ = 0;
  std::array<std::string, 3> last_unfinished_;  // By rpc::Side.
};

}  // namespace plugboard::inspector
