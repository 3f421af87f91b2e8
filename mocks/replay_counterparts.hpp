#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "plugboard/rpc/redactor.hpp"
#include "plugboard/transcript/transcript.hpp"

namespace plugboard::mocks {

// The host's recorded messages that have not come yet, by the index of their entries.
class Counterparts {
 public:
  explicit Counterparts(const dialects::Dialect& dialect);

  void add(const wire::Envelope& recorded, std::size_t index);
  // A plugin may use one id for many requests, so a response is preferred only once its request has been played.
  void prefer(const wire::Envelope& recorded, std::size_t index);
  // A tool call has to be the same. Any other message falls back to the next of its method: paths and sessions differ.
  std::optional<std::size_t> take(const wire::Envelope& live);

  [[nodiscard]] std::string describe(const wire::Envelope& request) const;
  [[nodiscard]] bool has_tools() const { return form_.has_value(); }

 private:
  struct Queue {
    std::vector<std::size_t> indexes;
    std::size_t next = 0;
  };

  [[nodiscard]] bool is_tool_call(const wire::Envelope& message) const;
  [[nodiscard]] std::string exact_key(const wire::Envelope& message) const;
  std::optional<std::size_t> take_first(const std::string& key);

  std::optional<dialects::ToolCallForm> form_;
  rpc::Redactor redactor_;
  std::unordered_map<std::string, Queue> by_key_;
  std::set<std::size_t> taken_;
};

}  // namespace plugboard::mocks
