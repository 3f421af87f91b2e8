#pragma once

#include <functional>
#include <string>

#include <nlohmann/json.hpp>

namespace plugboard::mock_orca {

using Json = nlohmann::json;

// Orca's `ok: false`.
struct Refusal : std::runtime_error {
  Refusal(std::string error_code, const std::string& message, Json details = {})
      : std::runtime_error(message), code(std::move(error_code)), data(std::move(details)) {}
  std::string code;
  Json data;
};

// All that the mock knows. It outlives each process, as one file.
class World {
 public:
  // Alone among all processes, and all or nothing: if `change` throws, the file stays as it was.
  static void transact(const std::function<void(World&)>& change);

  // The arrays worktrees, terminals, runs, workers, messages, deliveries, requests, faults and log.
  Json& operator[](const char* table) { return state_[table]; }
  [[nodiscard]] const Json& state() const { return state_; }

  // Null if there is none.
  Json* find(const char* table, const char* key, const Json& value);
  // These throw Orca's error for what is not there.
  Json& run(const Json& id);
  Json& worker(const Json& dispatch_id);
  Json& terminal(const Json& handle);
  Json& worktree(const std::string& selector);

  // Such as "run_1", counting for each prefix.
  std::string new_id(const std::string& prefix);
  std::string new_uuid();
  Json& open_terminal(const std::string& selector, const Json& title);
  void close_terminal(const Json& handle);
  // Fills in the members that every message has.
  Json& post(const Json& message);

 private:
  Json& require(const char* table, const char* key, const Json& value, const char* code);

  Json state_;
};

std::string now();

}  // namespace plugboard::mock_orca
