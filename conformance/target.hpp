#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "plugboard/conformance/listed_calls.hpp"
#include "plugboard/dialects/manifest.hpp"
#include "plugboard/rpc/traffic.hpp"

namespace plugboard::conformance {

// The check could not be made at all, so there is no verdict.
class CannotRun : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What is to be checked.
struct Target {
  dialects::Manifest manifest;
  bool is_folder = false;
  std::optional<std::string> manifest_problem = {};  // Then only the manifest's dialect is known.

  // These throw CannotRun. `dialect` is a name, or empty for the manifest's.
  static Target from_folder(const std::filesystem::path& folder, const std::string& dialect);
  static Target from_command(std::vector<std::string> command, const std::string& dialect);
};

// As the plugin's own host would start it: without those variables of the checker's that turn buffering off.
process::Command command_for(const dialects::Manifest& manifest);

// What has just passed in one of a run's conversations, with credentials redacted.
struct TracedEntry {
  std::size_t conversation;  // Counting from 1.
  std::string_view rule;     // Whose conversation it is. Empty for a generated or replayed one.
  std::string_view writer;
  const rpc::Traffic& entry;
};

struct CheckOptions {
  // For each answer. An agent gets a multiple of it, as it does from a host.
  Duration timeout = std::chrono::seconds(10);
  bool exercise = false;  // Allows prompts, which may cost money, and generated calls of tools.
  std::optional<std::vector<SafeCall>> calls = {};
  std::vector<std::string> only = {};  // Globs of rule ids. Empty for all.
  std::int64_t seed = 1;               // For all that is generated.
  unsigned jobs = 1;
  std::size_t shard = 0;  // Counting from 0.
  std::size_t shards = 1;
  Duration idle = std::chrono::milliseconds(3500);  // How long one conversation leaves the plugin alone.
  std::vector<ReverseReply> reverse = {};
  std::function<void(const std::string& notice)> on_notice = {};  // Such as of a first start that takes a while.
  process::Environment credentials = {};                    // For every call of a tool, unless `calls` has its own.
  std::function<void(const TracedEntry&)> on_traffic = {};  // Called from any thread.
  std::string revision = {};                                // Empty for the one that the plugin prefers.
  bool seeks_races = false;  // For `fuzz`. A check leaves them out, as its verdict must not hang on chance.
};

}  // namespace plugboard::conformance
