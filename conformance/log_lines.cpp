#include "plugboard/conformance/log_lines.hpp"

#include <algorithm>
#include <optional>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "plugboard/wire/text.hpp"

namespace plugboard::conformance {
namespace {

constexpr std::size_t kSearchedLines = 200;
constexpr std::size_t kUsualLines = 10;
constexpr std::size_t kMostLines = 30;

bool is_stack_frame(const std::string& line) {
  const std::size_t indent = line.find_first_not_of(' ');
  return indent > 0 && indent != std::string::npos && line.compare(indent, 3, "at ") == 0;
}

bool opens_python_traceback(const std::string& line) { return line.starts_with("Traceback (most recent call last)"); }

bool is_python_frame(const std::string& line) { return line.starts_with("  File \""); }

// Python gives these no heading when they are in the file that it was asked to run.
bool is_python_syntax_error(const std::string& line) {
  return line.starts_with("SyntaxError: ") || line.starts_with("IndentationError: ") || line.starts_with("TabError: ");
}

bool opens_traceback(const std::string& line) {
  return opens_python_traceback(line) || line.starts_with("panic: ") || boost::contains(line, "' panicked at ");
}

bool is_indented(const std::string& line) { return line.starts_with(' '); }

bool names_error(const std::string& line) {
  const std::string name = line.substr(0, line.find(':'));
  return !is_indented(line) && (boost::icontains(name, "error") || boost::contains(name, "Exception"));
}

// Above an error, Node prints its place and the source there. For a syntax error, no frame has that place.
std::size_t size_with_place(const LogLines& lines, std::size_t traceback_size) {
  constexpr std::size_t kMostLinesOfSource = 8;
  if (traceback_size == 0) return 0;
  for (std::size_t size = traceback_size + 1; size <= std::min(lines.size(), traceback_size + kMostLinesOfSource);
       ++size) {
    if (lines[lines.size() - size].starts_with("file://")) return size;
  }
  return traceback_size;
}

// Command-line libraries, such as Go's cobra, print all their options under any error.
void drop_usage_under_error(LogLines& lines) {
  const auto error = std::ranges::adjacent_find(lines, [](const std::string& first, const std::string& second) {
    return first.starts_with("Error: ") && second == "Usage:";
  });
  if (error != lines.end()) lines.erase(error + 1, lines.end());
}

// Python draws a frame around each exception of a group, which is how a program on asyncio or anyio ends. This leaves
// the last of them as a plain traceback, with the start of its details.
void unwrap_exception_group(LogLines& lines) {
  constexpr std::ptrdiff_t kMostDetails = 3;
  const auto last = std::find_if(lines.rbegin(), lines.rend(), [](const std::string& line) {
    return boost::trim_left_copy(line).starts_with("| Traceback (most recent call last)");
  });
  if (last == lines.rend()) return;
  const std::string frame = last->substr(0, last->find('|') + 2);
  lines.erase(lines.begin(), last.base() - 1);
  std::erase_if(lines, [](const std::string& line) { return boost::trim_left_copy(line).starts_with("+---"); });
  for (std::string& line : lines) {
    if (line.starts_with(frame)) line.erase(0, frame.size());
  }
  const auto error = std::find_if_not(lines.begin() + 1, lines.end(), is_indented);
  if (lines.end() - error > kMostDetails) lines.erase(error + kMostDetails, lines.end());
}

}  // namespace

LogLines relevant_lines(const process::LogRing& log) {
  LogLines lines;
  for (const std::string& line : log.last_lines(kSearchedLines)) {
    if (!line.empty()) lines.push_back(wire::printable(boost::replace_all_copy(line, "\t", "    "), 300));
  }
  drop_usage_under_error(lines);
  unwrap_exception_group(lines);
  const std::size_t wanted =
      std::min(lines.size(), std::max(kUsualLines, size_with_place(lines, traceback_in(lines).size())));
  lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(wanted));
  if (lines.size() > kMostLines) {
    const std::string gap = fmt::format("  ... ({} more lines)", lines.size() - kMostLines);
    const auto middle = lines.erase(lines.begin() + kMostLines / 2, lines.end() - kMostLines / 2);
    lines.insert(middle, gap);
  }
  return lines;
}

std::span<const std::string> traceback_in(const LogLines& lines) {
  // Where frames start with "at", the error stands above them, and may have details on lines of its own.
  constexpr std::size_t kMostDetails = 15;
  std::optional<std::size_t> first_frame;
  for (std::size_t at = lines.size(); at-- > 0;) {
    if (first_frame && *first_frame - at > kMostDetails) break;
    if (is_stack_frame(lines[at])) first_frame = at;
    if (opens_traceback(lines[at]) || (first_frame && names_error(lines[at]))) return std::span(lines).subspan(at);
  }
  if (first_frame) return std::span(lines).subspan(std::max<std::size_t>(*first_frame, 1) - 1);
  if (lines.empty() || !is_python_syntax_error(lines.back())) return {};
  return {std::ranges::find_if(lines, is_python_frame), lines.end()};
}

std::string headline_of(const LogLines& lines) {
  if (lines.empty()) return "";
  const std::span<const std::string> traceback = traceback_in(lines);
  std::string headline = traceback.empty() ? lines.back() : traceback.front();
  // Python names the error under its frames.
  if (!traceback.empty() && (opens_python_traceback(headline) || is_python_frame(headline))) {
    const auto error = std::find_if_not(traceback.begin() + 1, traceback.end(), is_indented);
    headline = error == traceback.end() ? "a traceback, which is cut short" : *error;
  }
  return headline;
}

std::string quote_headline(const LogLines& lines) {
  return lines.empty() ? "" : "; its stderr says: " + headline_of(lines);
}

std::string final_output_in(const LogLines& lines) {
  constexpr std::size_t kFinalLines = 6;
  if (!traceback_in(lines).empty()) return quote_headline(lines);
  return fmt::format("{}", fmt::join(std::span(lines).last(std::min(lines.size(), kFinalLines)), "\n"));
}

}  // namespace plugboard::conformance
