# The SDK serves each dialect that has a serve_ID.cpp here.
set(served ${PLUGBOARD_DIALECTS})
foreach(name IN LISTS PLUGBOARD_DIALECTS)
  string(MAKE_C_IDENTIFIER ${name} id)
  if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/serve_${id}.cpp)
    list(REMOVE_ITEM served ${name})
  endif()
endforeach()
plugboard_dialect_sources(servers serve_@id@.cpp)
plugboard_dialect_sources(their_parts @id@/*.cpp)
plugboard_library(sdk
  SOURCES agent_bootstrap.cpp command.cpp ora_ipc_server.cpp plugin.cpp runner.cpp server.cpp ${servers} ${their_parts}
  PUBLIC CLI11::CLI11 nlohmann_json::nlohmann_json
  PRIVATE plugboard_dialects plugboard_schema)
plugboard_dialect_lines(plugboard_sdk server_declarations.inc "int serve_@id@(Service service);" ${served})
plugboard_dialect_lines(plugboard_sdk servers.inc [[{"@name@", serve_@id@},]] ${served})
plugboard_export(sdk sdk)

# The core is compiled apart, so that it can include nothing of host/rpc or host/dialects.
add_library(plugboard_sdk_core OBJECT core.cpp definition.cpp json.cpp thread_pool.cpp)
target_include_directories(plugboard_sdk_core PRIVATE ${PROJECT_BINARY_DIR}/include/sdk)
target_link_libraries(plugboard_sdk_core PRIVATE fmt::fmt nlohmann_json::nlohmann_json plugboard_process plugboard_wire)
plugboard_compile_settings(plugboard_sdk_core)
target_sources(plugboard_sdk PRIVATE $<TARGET_OBJECTS:plugboard_sdk_core>)
