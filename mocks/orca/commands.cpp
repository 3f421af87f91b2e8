#include "plugboard/mock_orca/commands.hpp"

#include <charconv>
#include <optional>
#include <sstream>

#include <fmt/core.h>

#include "plugboard/mock_orca/generation.hpp"
#include "plugboard/process/environment.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::mock_orca {
namespace {

struct Flag {
  bool required = false;
  std::string value = {};  // As the usage has it. Empty for a bare flag.
};

std::map<std::string, Flag> flags_in(const std::string& usage) {
  std::map<std::string, Flag> flags{{"json", {}}};
  std::istringstream words(usage);
  std::string name;
  for (std::string word; words >> word;) {
    const bool required = !word.starts_with('[');
    std::erase_if(word, [](char letter) { return letter == '[' || letter == ']'; });
    if (word.starts_with("--")) {
      name = word.substr(2);
      flags[name] = {required};
    } else {
      flags[name].value = word;
    }
  }
  return flags;
}

std::optional<std::size_t> to_number(std::string_view text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

[[noreturn]] void misuse(const std::string& message) { throw Refusal("invalid_argument", message); }

[[noreturn]] void refuse_flag(const Command& command, const std::string& flag,
                              const std::map<std::string, Flag>& known) {
  Json valid = Json::array();
  for (const auto& [name, declared] : known) valid.push_back(name);
  throw Refusal("invalid_argument",
                fmt::format("unknown flag {}; the usage is {} {}", wire::quote(flag), command.name, command.usage),
                {{"validFlags", valid}});
}

void check(const std::string& name, const Flag& flag, const Json& given) {
  if (given.is_null() && flag.required) misuse(fmt::format("--{} is required", name));
  if (given.is_null() || flag.value.empty()) return;
  if (!given.is_string() || given.get<std::string>().empty()) misuse(fmt::format("--{} needs a value", name));
  const auto text = given.get<std::string>();
  if (flag.value == "N" && to_number(text).value_or(0) == 0) misuse(fmt::format("--{} must be above 0", name));
  const bool is_choice = flag.value.find('|') != std::string::npos;
  if (is_choice && ("|" + flag.value + "|").find("|" + text + "|") == std::string::npos)
    misuse(fmt::format("--{} must be one of {}", name, flag.value));
}

}  // namespace

bool Command::has_concise_view() const { return name.starts_with("orchestration ") && plays_current_orca(); }

// By hand, since the point is to read a command line as Orca does: a following --word is never a value.
Call Command::parse(const std::vector<std::string>& words) const {
  std::map<std::string, Flag> known = flags_in(usage);
  if (has_concise_view()) known["full"] = {};
  Call call;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with("--")) misuse(fmt::format("{} takes no argument {}", name, wire::quote(*word)));
    const std::size_t equals = word->find('=');
    const std::string flag = word->substr(2, equals - 2);
    if (!known.contains(flag)) refuse_flag(*this, flag, known);
    const bool value_follows = !known.at(flag).value.empty() && word + 1 != words.end() && !word[1].starts_with("--");
    if (equals != std::string::npos) {
      call.flags[flag] = word->substr(equals + 1);
    } else if (value_follows) {
      ++word;
      call.flags[flag] = *word;
    } else {
      call.flags[flag] = true;
    }
  }
  for (const auto& [flag, declared] : known) check(flag, declared, call[flag]);
  call.prints_concise_view = has_concise_view() && call["full"].is_null();
  call.flags.erase("json");
  call.flags.erase("full");
  return call;
}

std::string Call::text(const std::string& flag, const std::string& fallback) const {
  return flags.value(flag, fallback);
}

std::size_t Call::number(const std::string& flag, std::size_t fallback) const {
  return to_number(text(flag)).value_or(fallback);
}

Json Call::caller(World& world, const std::string& flag) const {
  const std::string handle = text(flag, process::variable("ORCA_TERMINAL_HANDLE").value_or(""));
  if (handle.empty())
    throw Refusal("no_active_sender_terminal", "cannot tell which terminal is calling; pass --" + flag);
  return world.terminal(handle)["handle"];
}

Json& Call::own_run(World& world, const std::string& flag) const {
  const Json handle = caller(world, flag);
  Json* const run = flags.contains("run") ? &world.run(flags["run"]) : world.find("runs", "coordinator_handle", handle);
  if (!run) throw Refusal("run_required", "this terminal is bound to no Run");
  if ((*run)["coordinator_handle"] != handle)
    throw Refusal("consumer_fenced", "this terminal is not the Run's current coordinator");
  return *run;
}

bool is_unsuccessful(const Json& result) {
  if (!result.is_object()) return false;
  const std::string state = result.value("state", "");
  const bool start_failed = result.contains("effects") && state != "ready";
  const bool refused = !result.value("/send/accepted"_json_pointer, true);
  return start_failed || refused || state == "stop_unknown" || state == "release_unknown";
}

Json slice(const Json& rows, std::size_t from, std::size_t limit) {
  Json part = Json::array();
  for (std::size_t i = from; i < rows.size() && part.size() < limit; ++i) part.push_back(rows[i]);
  return part;
}

std::size_t position_in(const Call& call, const std::string& prefix) {
  const std::string cursor = call.text("cursor", prefix + "0");
  const auto position = cursor.starts_with(prefix) ? to_number(cursor.substr(prefix.size())) : std::nullopt;
  if (!position) throw Refusal("cursor_invalid", "the cursor is not one of this list");
  return *position;
}

}  // namespace plugboard::mock_orca
