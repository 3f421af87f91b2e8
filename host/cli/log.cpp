#include "plugboard/cli/log.hpp"

#include <array>

#include <fmt/color.h>
#include <spdlog/pattern_formatter.h>

#include "plugboard/process/background_log.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::cli {
namespace {

spdlog::level::level_enum to_spdlog(runtime::LogLevel level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return kLevels.at(static_cast<std::size_t>(level));
}

std::string as_text(const runtime::LogEntry& entry) {
  if (entry.instance_id.empty()) return wire::printable(entry.message);
  return wire::printable(fmt::format("instance {} of {}: {}", entry.instance_id, entry.plugin_id, entry.message));
}

// The members that follow the time and the level, to the end of the object.
std::string as_members(const runtime::LogEntry& entry) {
  wire::ObjectWriter json;
  json.string("event", entry.event).string("message", wire::printable(entry.message));
  if (!entry.plugin_id.empty()) json.string("pluginId", entry.plugin_id);
  if (!entry.instance_id.empty()) json.string("instanceId", entry.instance_id);
  return json.finish().substr(1);
}

class LineFormat {
 public:
  explicit LineFormat(LogFormat format)
      : is_json_(format == LogFormat::json),
        is_coloured_(!is_json_ && process::wants_colour(process::StandardStream::error)) {}

  // Any thread may call this.
  [[nodiscard]] std::string line_for(const runtime::LogEntry& entry) const {
    constexpr std::array kColours{fmt::terminal_color::cyan, fmt::terminal_color::green, fmt::terminal_color::yellow,
                                  fmt::terminal_color::red};
    const std::string text = is_json_ ? as_members(entry) : as_text(entry);
    const spdlog::details::log_msg message("plugboard", to_spdlog(entry.level), text);
    spdlog::memory_buf_t buffer;
    spdlog::pattern_formatter(
        is_json_ ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)" : "%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v",
        spdlog::pattern_time_type::utc)
        .format(message, buffer);
    std::string line(buffer.data(), buffer.size());
    if (!is_coloured_) return line;
    const std::size_t size = message.color_range_end - message.color_range_start;
    return line.replace(message.color_range_start, size,
                        fmt::format(fg(kColours.at(static_cast<std::size_t>(entry.level))), "{}",
                                    line.substr(message.color_range_start, size)));
  }

 private:
  bool is_json_;
  bool is_coloured_;
};

}  // namespace

runtime::Log make_log(LogOptions options) {
  const LineFormat format(options.format);
  const auto gap_line = [format](std::uint64_t dropped) {
    return format.line_for({runtime::LogLevel::warning, "log_lines_dropped",
                            fmt::format("{} log lines were dropped, as stderr did not take them", dropped)});
  };
  const auto output =
      std::make_shared<process::BackgroundLog>(process::duplicate(process::StandardStream::error), gap_line);
  return [output, format, level = options.level](const runtime::LogEntry& entry) {
    if (entry.level >= level) output->add(format.line_for(entry));
  };
}

int complain(std::string_view message, int status) {
  process::print_aside(fmt::format("plugboard: {}\n", wire::printable(message)));
  return status;
}

}  // namespace plugboard::cli
