#include "plugboard/cli/log.hpp"

#include <array>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include "plugboard/process/self.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::cli {
namespace {

spdlog::level::level_enum to_spdlog(runtime::LogLevel level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return kLevels.at(static_cast<std::size_t>(level));
}

}  // namespace

std::function<void(runtime::LogLevel, std::string_view)> make_log(runtime::LogLevel level) {
  const bool coloured = process::wants_colour(process::StandardStream::error);
  const auto logger = std::make_shared<spdlog::logger>(
      "plugboard", std::make_shared<spdlog::sinks::stderr_color_sink_st>(coloured ? spdlog::color_mode::always
                                                                                  : spdlog::color_mode::never));
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
  logger->set_level(to_spdlog(level));
  return [logger](runtime::LogLevel at, std::string_view message) {
    logger->log(to_spdlog(at), spdlog::string_view_t(wire::printable(message)));
  };
}

int complain(std::string_view message, int status) {
  fmt::print(stderr, "plugboard: {}\n", wire::printable(message));
  return status;
}

}  // namespace plugboard::cli
