#include "plugboard/conformance/run/baseline.hpp"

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
    if (id.empty()) continue;
    if (const Rule* rule = suite.find(id)) {
      listed_.insert(rule);
      continue;
    }
    throw dialects::ConfigError(file,
                                fmt::format("a line must be one rule's id, but {} has no rule {}{}", suite.name,
                                            wire::quote(id), wire::suggest(id, ids)),
                                wire::TextPosition{number, 1});
  }
}

void Baseline::apply_to(Report& report) const {
  for (RuleResult& result : report.results) {
    const Status status = result.verdict.status;
    result.is_stale = status == Status::pass && listed_.contains(result.rule);
    result.is_known =
        status == Status::fail ? listed_.contains(result.rule) : listed_.contains(result.verdict.blocked_by);
  }
}

}  // namespace plugboard::conformance
