#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "plugboard/rpc/traffic.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::pages {

// What is wrong with an entry of a conversation.
struct Fault {
  std::string message;
  std::optional<std::size_t> offset = {};  // Where one byte is to blame.
};

// What gets a row each: the lines of stderr, or else all of its data. They are slices of that.
std::vector<std::string_view> parts_of(const rpc::Traffic& entry);

// Turns a conversation into the rows of the traffic view, which the inspector and the HTML report share. Each is the
// JSON of a `Row` in src/traffic/row.ts, and is numbered from 0.
class TrafficRows {
 public:
  // Of a longer entry, a row has this many bytes: the first, or those around its fault.
  explicit TrafficRows(std::size_t shown_bytes) : shown_bytes_(shown_bytes) {}

  // For one of the entry's `parts_of`. A fault's offset is in that part.
  std::string take(const rpc::Traffic& entry, std::string_view part, const std::optional<Fault>& fault = std::nullopt);
  // A row with words of our own.
  std::string note(double seconds, std::string_view text);

  // Whether `entry` is a response, and no request so far is waiting for it.
  [[nodiscard]] bool answers_nothing(const rpc::Traffic& entry) const;
  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  using RequestKey = std::tuple<int, rpc::Side, std::string>;  // The process, who asked, and its pairing key.

  wire::ObjectWriter begin_row(double seconds);
  std::string message_row(const rpc::Traffic& entry, const std::optional<Fault>& fault);
  std::string text_row(const rpc::Traffic& entry, std::string_view kind, std::string_view text,
                       const std::optional<Fault>& fault);
  std::string finish_row(wire::ObjectWriter& row, std::string_view bytes, const std::optional<Fault>& fault) const;
  void remember_request(RequestKey key, std::uint64_t number);
  std::optional<std::uint64_t> take_request(const RequestKey& key);
  void forget_requests_of(int pid);

  std::size_t shown_bytes_;
  std::uint64_t count_ = 0;
  // Several share a key if an id is used again before its answer.
  std::multimap<RequestKey, std::uint64_t> open_requests_;
  bool has_forgotten_requests_ = false;
};

}  // namespace plugboard::pages
