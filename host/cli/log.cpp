#include "plugboard/cli/log.hpp"

#include <array>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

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
  if (!entry.instance_id.empty()) json.string("pluginId", entry.plugin_id).string("instanceId", entry.instance_id);
  return json.finish().substr(1);
}

}  // namespace

runtime::Log make_log(LogOptions options) {
  const bool is_json = options.format == LogFormat::json;
  const bool coloured = !is_json && process::wants_colour(process::StandardStream::error);
  const auto logger = std::make_shared<spdlog::logger>(
      "plugboard", std::make_shared<spdlog::sinks::stderr_color_sink_st>(coloured ? spdlog::color_mode::always
                                                                                  : spdlog::color_mode::never));
  logger->set_pattern(
      is_json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)" : "%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v",
      spdlog::pattern_time_type::utc);
  logger->set_level(to_spdlog(options.level));
  return [logger, is_json](const runtime::LogEntry& entry) {
    logger->log(to_spdlog(entry.level), spdlog::string_view_t(is_json ? as_members(entry) : as_text(entry)));
  };
}

int complain(std::string_view message, int status) {
  process::print_aside(fmt::format("plugboard: {}\n", wire::printable(message)));
  return status;
}

}  // namespace plugboard::cli
