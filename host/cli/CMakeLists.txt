plugboard_library(cli
  SOURCES call.cpp inspect.cpp log.cpp mcp.cpp named_plugin.cpp new.cpp one_job.cpp prompt.cpp scan.cpp serve.cpp
  PUBLIC plugboard_gateway plugboard_inspector
  PRIVATE spdlog::spdlog)
plugboard_embed(plugboard_cli templates.inc ${CMAKE_CURRENT_SOURCE_DIR}/templates)
plugboard_embed(plugboard_cli sdk_ts.inc ${PROJECT_SOURCE_DIR}/host/sdk/ts package.json dist/* src/*)
plugboard_program(plugboard SOURCES arguments.cpp main.cpp option_groups.cpp settings_file.cpp
  LINK plugboard_cli CLI11::CLI11)
