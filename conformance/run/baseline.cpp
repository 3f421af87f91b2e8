#include "plugboard/conformance/run/baseline.hpp"

#include <algorithm>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

namespace plugboard::conformance {

Baseline::Baseline(const std::filesystem::path& file, const Suite& suite) {
  std::string text = dialects::read_file(file, dialects::kMaxConfigBytes);
  text = wire::without_byte_order_mark(text);
  if (text.find('\0') != std::string::npos)
    throw dialects::ConfigError(file, "the file is not UTF-8; it may be UTF-16");
  std::vector<std::string_view> ids;
  ids.reserve(suite.rules.size());
  for (const Rule& rule : suite.rules) ids.push_back(rule.id);

  // With CR alone as the line end, a first comment would otherwise hide the whole file.
  std::istringstream lines(boost::replace_all_copy(boost::replace_all_copy(text, "\r\n", "\n"), "\r", "\n"));
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const std::string id = boost::trim_copy(line.substr(0, line.find('#')));
    lines_.push_back({line, id});
    if (id.empty() || suite.find(id)) continue;
    throw dialects::ConfigError(file,
                                fmt::format("a line must be one rule's id, but {} has no rule {}{}", suite.name,
                                            wire::quote(id), wire::suggest(id, ids)),
                                wire::TextPosition{number, 1});
  }
}

void Baseline::apply_to(Report& report) const {
  for (RuleResult& result : report.results) {
    const Status status = result.verdict.status;
    result.is_stale = status == Status::pass && lists(result.rule);
    result.is_known = lists(status == Status::fail ? result.rule : result.verdict.blocked_by);
  }
}

void Baseline::update_from(const Report& report) {
  if (lines_.empty())
    lines_.push_back({"# Known failures, for plugboard-check --baseline. Take a line out once its rule passes."});
  for (const RuleResult& result : report.results) {
    const Verdict& verdict = result.verdict;
    if (verdict.status == Status::pass)
      std::erase_if(lines_, [&](const Line& line) { return line.rule == result.rule->id; });
    const Rule* const failed = verdict.status == Status::blocked ? verdict.blocked_by : result.rule;
    if (result.is_fault_at(Level::should) && !lists(failed))
      lines_.push_back({fmt::format("{}  # {}: {}", failed->id, to_string(failed->level), failed->requirement),
                        std::string(failed->id)});
  }
}

std::string Baseline::text() const {
  std::string all;
  for (const Line& line : lines_) all += line.text + '\n';
  return all;
}

bool Baseline::lists(const Rule* rule) const { return rule && std::ranges::count(lines_, rule->id, &Line::rule) > 0; }

}  // namespace plugboard::conformance
