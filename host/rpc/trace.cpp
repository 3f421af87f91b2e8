#include "plugboard/rpc/trace.hpp"

#include <sstream>

#include <fmt/core.h>

#include "plugboard/process/exit_status.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::rpc {
namespace {

constexpr std::size_t kMaxShownBytes = 4096;

std::string shown(std::string_view text) {
  const std::string size = text.size() > kMaxShownBytes ? fmt::format(" ({} bytes in all)", text.size()) : "";
  return wire::printable(text, kMaxShownBytes) + size;
}

}  // namespace

std::string trace_lines(const Traffic& entry, std::string_view writer) {
  constexpr std::string_view kArrows[] = {"->", "<-", " |"};  // By Side.
  const auto line = [&](const std::string& text) {
    return fmt::format("{:7.3f} {:6} {} {}\n", entry.seconds, writer, kArrows[static_cast<std::size_t>(entry.from)],
                       text);
  };
  if (entry.kind == Traffic::Kind::end && entry.from == Side::host) return line("(closed stdin)");
  if (entry.kind == Traffic::Kind::end)
    return line(fmt::format("({})", process::ExitStatus{entry.exit_code, entry.signal}.describe()));
  if (entry.from != Side::log) return line(shown(entry.data));

  std::string lines;
  std::istringstream log(entry.data);
  for (std::string text; std::getline(log, text);) lines += line(shown(text));
  return lines;
}

}  // namespace plugboard::rpc
