plugboard_library(sdk
  SOURCES agent_bootstrap.cpp command.cpp core.cpp definition.cpp json.cpp ora_ipc_server.cpp plugin.cpp runner.cpp
          serve_executa.cpp serve_ora.cpp serve_ora_ipc.cpp serve_webcodex.cpp server.cpp thread_pool.cpp
  PUBLIC CLI11::CLI11 nlohmann_json::nlohmann_json
  PRIVATE plugboard_dialects)
plugboard_export(sdk sdk)
