#pragma once

#include <map>
#include <string>
#include <vector>

#include "plugboard/mock_orca/world.hpp"

namespace plugboard::mock_orca {

// One command line, and what is to go wrong with it.
struct Call {
  // A string, true for a bare flag, or null.
  [[nodiscard]] Json operator[](const std::string& flag) const { return flags.value(flag, Json()); }
  [[nodiscard]] std::string text(const std::string& flag, const std::string& fallback = "") const;
  [[nodiscard]] std::size_t number(const std::string& flag, std::size_t fallback) const;
  // The terminal that `flag` names, or else ORCA_TERMINAL_HANDLE. Throws if that is no live one.
  [[nodiscard]] Json caller(World& world, const std::string& flag = "from") const;
  // The Run of --run, or else the caller's own. Throws unless the caller is its coordinator.
  [[nodiscard]] Json& own_run(World& world, const std::string& flag = "from") const;

  Json flags = Json::object();
  bool prints_concise_view = false;
  std::string fault;
};

struct Command {
  std::string name;
  // As in a manual: "--id ID [--limit N] [--peek]". N is a positive number, and a|b a choice.
  std::string usage;
  Json (*run)(World&, const Call&);

  [[nodiscard]] bool has_concise_view() const;
  // Throws Refusal.
  [[nodiscard]] Call parse(const std::vector<std::string>& words) const;
};

std::vector<Command> run_commands();
std::vector<Command> worker_commands();
std::vector<Command> mail_commands();
// The mock's own, with which a test plays the workers and the user.
std::vector<Command> control_commands();

// Whether this is the result of a command that ran, and did not do what was asked.
bool is_unsuccessful(const Json& result);
// The rows from `from` on, at most `limit` of them.
Json slice(const Json& rows, std::size_t from, std::size_t limit);
// The number at the end of a cursor that starts with `prefix`, or 0 if there is no cursor.
std::size_t position_in(const Call& call, const std::string& prefix);

}  // namespace plugboard::mock_orca
