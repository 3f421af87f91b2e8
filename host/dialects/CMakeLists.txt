plugboard_dialect_sources(dialect_sources @id@/*.cpp)
plugboard_library(dialects
  SOURCES agent.cpp command_name.cpp config.cpp config_toml.cpp driver.cpp failures.cpp first_start.cpp manifest.cpp
          pairing.cpp plugboard_toml.cpp reverse_calls.cpp table.cpp tools.cpp turn_owner.cpp turn_owner_over_agent.cpp
          turn_permissions.cpp ${dialect_sources}
  PUBLIC plugboard_rpc
  PRIVATE plugboard_schema Boost::url nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
plugboard_dialect_lines(plugboard_dialects dialect_headers.inc [[#include "plugboard/dialects/@id@/dialect.hpp"]]
                        ${PLUGBOARD_DIALECTS})
plugboard_dialect_lines(plugboard_dialects dialects.inc "&@id@::dialect()," ${PLUGBOARD_DIALECTS_BY_RANK})
plugboard_export(dialects dialects)
