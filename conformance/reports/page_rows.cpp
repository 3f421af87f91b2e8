#include "plugboard/conformance/reports/page_rows.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/reports/fault_place.hpp"
#include "plugboard/pages/traffic_rows.hpp"

namespace plugboard::conformance {
namespace {

struct Allowance {
  std::size_t rows_nearby;  // From the start, from the end, and on each side of a fault.
  std::size_t bytes_of_row;
};
constexpr Allowance kForFailure{.rows_nearby = 500, .bytes_of_row = 16 * 1024};
constexpr Allowance kForOthers{.rows_nearby = 40, .bytes_of_row = 1500};

// What becomes one row.
struct Part {
  const transcript::Entry* entry;
  std::string_view bytes;
};

class RowWriter {
 public:
  RowWriter(const Suite& suite, const RuleResult& result)
      : verdict_(result.verdict),
        conversation_(*result.transcript),
        allowance_(verdict_.status == Status::fail ? kForFailure : kForOthers),
        rows_(allowance_.bytes_of_row) {
    const std::optional<FaultPlace> place = find_fault(suite, result);
    for (const transcript::Entry& entry : conversation_.entries) {
      const bool has_fault = place && &entry == &conversation_.entries[place->entry];
      for (const std::string_view bytes : pages::parts_of(entry)) {
        if (has_fault) place_fault(place->offset, bytes.data() - entry.data.data());
        parts_.push_back({&entry, bytes});
      }
    }
  }

  std::string json() {
    std::size_t left_out = 0;
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      const auto& [entry, bytes] = parts_[index];
      if (!is_shown(index)) {
        ++left_out;
        // So that no later reply is paired with the wrong request.
        if (entry->kind == transcript::Entry::Kind::message) rows_.take(*entry, bytes);
        continue;
      }
      if (left_out > 0)
        add_note(entry->seconds, fmt::format("Entries left out of this report: {}", std::exchange(left_out, 0)));
      json_.json(rows_.take(*entry, bytes, index == fault_index_ ? fault_ : std::nullopt));
    }
    if (conversation_.stops_early) add_end_of_record();
    return json_.finish();
  }

 private:
  // Of the entry's parts, the fault is in the last that starts no later than its offset.
  void place_fault(std::optional<std::size_t> offset, std::size_t start_of_part) {
    if (start_of_part > offset.value_or(0)) return;
    fault_index_ = parts_.size();
    fault_ = pages::Fault{verdict_.message, offset ? std::optional(*offset - start_of_part) : std::nullopt};
  }

  [[nodiscard]] bool is_shown(std::size_t index) const {
    const auto is_near = [&](std::size_t other) {
      return std::max(index, other) - std::min(index, other) < allowance_.rows_nearby;
    };
    return is_near(0) || is_near(parts_.size() - 1) || is_near(fault_index_);
  }

  void add_note(double seconds, std::string_view text) { json_.json(rows_.note(seconds, text)); }

  void add_end_of_record() {
    const double seconds = parts_.empty() ? 0 : parts_.back().entry->seconds;
    add_note(seconds, "The record stops here, at its limit of 1 MiB");
    if (fault_ || verdict_.status != Status::fail || !verdict_.has_evidence()) return;
    add_note(seconds, "The fault came later, in these bytes");
    const transcript::Entry later{transcript::Side::plugin, transcript::Entry::Kind::bytes, verdict_.evidence->bytes,
                                  seconds};
    json_.json(rows_.take(later, later.data, pages::Fault{verdict_.message, verdict_.evidence->offset}));
  }

  const Verdict& verdict_;
  const transcript::Transcript& conversation_;
  Allowance allowance_;
  pages::TrafficRows rows_;
  std::vector<Part> parts_;
  std::optional<pages::Fault> fault_;
  std::size_t fault_index_ = 0;
  wire::ArrayWriter json_;
};

}  // namespace

std::string page_rows(const Suite& suite, const RuleResult& result) {
  return result.transcript ? RowWriter(suite, result).json() : "[]";
}

}  // namespace plugboard::conformance
