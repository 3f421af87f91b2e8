#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/rpc/traffic.hpp"

namespace plugboard::inspector {

double round_to_microseconds(double seconds);

// The traffic in full, by process, since only the transcript of one can be replayed. Stderr has a limit of its own, so
// that a flood of that costs no message.
class Transcripts {
 public:
  // `row` is the first that the entry has on the page.
  void add(rpc::Traffic entry, const dialects::Dialect& dialect, std::uint64_t row);
  // Of the process that has the last entry up to this row. Nothing if there has been none.
  [[nodiscard]] std::optional<std::string> text_at(std::uint64_t row) const;

 private:
  struct Process {
    const dialects::Dialect& dialect;
    double start;
    bool has_lost_messages = false;
    bool has_lost_stderr = false;
  };
  struct Kept {
    rpc::Traffic entry;
    std::uint64_t row;
    std::shared_ptr<Process> process;
  };
  struct Queue {
    std::size_t max_bytes;
    bool Process::* has_lost;
    std::size_t bytes = 0;
    std::deque<Kept> entries = {};
  };

  static std::size_t cost_of(const Kept& kept) { return sizeof kept + kept.entry.data.size(); }

  std::map<int, std::shared_ptr<Process>> running_;  // By pid.
  Queue messages_{128 * 1024 * 1024, &Process::has_lost_messages};
  Queue stderr_{16 * 1024 * 1024, &Process::has_lost_stderr};
};

}  // namespace plugboard::inspector
