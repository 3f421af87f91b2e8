#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The files of --calls and --reverse.
namespace plugboard::conformance {

// A call that the plugin's author has declared safe.
struct SafeCall {
  std::string method;            // Or a tool.
  std::string params;            // Or its arguments. JSON, or empty.
  std::string expect = {};       // JSON that the result must contain, or empty.
  std::string credentials = {};  // A JSON object of strings, or empty.
  bool is_generated = false;
};
// From a JSON array of {method, params?} or {tool, arguments?}, each with `expect?` and `credentials?`.
// Throws ConfigError.
std::vector<SafeCall> read_calls(const std::filesystem::path& file);

// What the checker says, in place of its own stand-in, when the plugin calls its host.
struct ReverseReply {
  std::string method;
  std::string params;  // JSON that the call's params must contain, or empty.
  std::string json;
  bool is_error = false;
};
// From a JSON array of {method, params?, result or error}, or an object of results by method. Throws ConfigError.
std::vector<ReverseReply> read_reverse_replies(const std::filesystem::path& file);

}  // namespace plugboard::conformance
