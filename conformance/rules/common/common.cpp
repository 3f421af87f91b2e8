#include "plugboard/conformance/rules/common/common.hpp"

#include <algorithm>
#include <stdexcept>

#include "plugboard/wire/finding.hpp"

namespace plugboard::conformance::common {

Rules joined(std::initializer_list<Rules> groups) {
  Rules all;
  for (const Rules& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Rules under(std::string_view clause, Rules rules) {
  for (Rule& rule : rules) rule.clause = clause;
  return rules;
}

Rules rules_for_frames(const Milestones& after) {
  return joined({process_rules(after),
                 transport_rules(after),
                 frame_rules(after),
                 {text_mode_rule()},
                 json_rules(after),
                 jsonrpc_rules(after),
                 rules_over_time(after)});
}

Rules rules_for_lines(const Milestones& after) {
  Rules transport = under("Lines", transport_rules(after));
  find(transport, "framing/non-ascii-text").broken_by = "ascii-only";
  find(transport, "framing/non-ascii-text").causes.pop_back();  // Lines have no length to count wrongly.
  find(transport, wire::findings::kTextOnStdout).causes = {
      {signs::kLengthHeader, "it frames its messages as the Language Server Protocol does", "content-length",
       "write each message as one line, with no header"}};
  Rules all = joined({process_rules(after), transport, line_rules(after), json_rules(after), jsonrpc_rules(after),
                      id_rules(after), rules_over_time(after)});
  // Lines can be followed after a bad one, so `line_rules` ask for more.
  leave_out(all, {"host-error/bad-json"});
  return all;
}

Rule& find(Rules& rules, std::string_view id) {
  const auto found = std::ranges::find(rules, id, &Rule::id);
  if (found == rules.end()) throw std::logic_error("there is no shared rule " + std::string(id));
  return *found;
}

void leave_out(Rules& rules, Ids ids) {
  for (const std::string_view id : ids) rules.erase(rules.begin() + (&find(rules, id) - rules.data()));
}

void set_level(Rules& rules, Level level, Ids ids) {
  for (const std::string_view id : ids) find(rules, id).level = level;
}

}  // namespace plugboard::conformance::common
