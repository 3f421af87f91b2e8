#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/mocks/expressions.hpp"

namespace plugboard::mocks {

inline constexpr int kScriptVersion = 1;

enum class Action {
  reply,
  fail,
  notify,
  call,
  deliver,
  say,
  update,
  ask,
  request,
  send,
  payload,
  raw,
  log,
  damage,
  branch,
  repeat,
  each,
  set,
  add,
  append,
  delay,
  wait,
  interrupt,
  expect,
  exit,
  crash,
  // These take no value, and are written as a bare string.
  next,
  hang,
  freeze,
  stop_reading,
  close_stdin,
  close_stdout,
  ignore_sigterm,
  leave_child,
  lock_out_copies,
  buffer_output,
  forget_partial_input,
  forget_joined_input,
  decode_each_read,
};

struct Step {
  Action action;
  Config value;
  wire::JsonView with = {};
  std::vector<Step> body = {};  // "do" or "then".
  std::vector<Step> otherwise = {};
};

// Events that are not messages have handlers too, under names that no glob matches.
inline constexpr std::string_view kOnStart = "@start";
inline constexpr std::string_view kOnEof = "@eof";
inline constexpr std::string_view kOnBadInput = "@badInput";
inline constexpr std::string_view kOnBlankLine = "@blankLine";
inline constexpr std::string_view kOnStrayResponse = "@strayResponse";
inline constexpr std::string_view kOnUnknownMethod = "@otherwise";

struct Handler {
  std::vector<std::string> methods;  // Globs.
  wire::JsonView params = {};        // A pattern.
  wire::JsonView when = {};          // A condition.
  std::optional<std::int64_t> times = {};
  std::optional<std::int64_t> expected = {};  // How often it must have run by the exit.
  std::int64_t runs = 0;
  std::vector<Step> steps = {};
  bool goes_first = false;      // Before those of earlier scripts too.
  bool only_delivered = false;  // It does not see what comes straight from the host.
};

struct Script {
  Config source;
  std::vector<Handler> handlers = {};
  std::vector<std::pair<std::string, std::string>> tools = {};  // Each name, and its declaration as JSON.

  // Throws ConfigError, with the place of the mistake and the nearest valid word.
  static Script read(const Config& source);
};

// What a plugin made of these scripts has to announce, as JSON arrays: "tools", "methods" and "emits".
std::map<std::string, std::string> declarations(const std::vector<Script>& scripts);

}  // namespace plugboard::mocks
