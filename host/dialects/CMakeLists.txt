plugboard_library(dialects
  SOURCES agent.cpp config.cpp config_toml.cpp driver.cpp first_start.cpp manifest.cpp plugboard_toml.cpp
          reverse_calls.cpp table.cpp tools.cpp turn_owner.cpp turn_owner_over_agent.cpp turn_permissions.cpp
          acp/client.cpp acp/dialect.cpp acp/protocol.cpp
          executa/catalogue.cpp executa/credentials.cpp executa/dialect.cpp executa/file_transport.cpp
          executa/launch.cpp executa/manifest.cpp executa/one_shot.cpp executa/protocol.cpp executa/storage.cpp
          executa/tool_driver.cpp
          ora/child_processes.cpp ora/dialect.cpp ora/inner_acp.cpp ora/installed.cpp ora/manifest.cpp ora/paths.cpp
          ora/protocol.cpp ora/registration.cpp ora/storage.cpp
          ora_ipc/agent_proxy.cpp ora_ipc/dialect.cpp ora_ipc/lifecycle.cpp ora_ipc/manifest.cpp ora_ipc/protocol.cpp
          ora_ipc/tunnel_messages.cpp
          webcodex/catalogue.cpp webcodex/dialect.cpp webcodex/json_limits.cpp webcodex/protocol.cpp
          webcodex/runner_toml.cpp webcodex/schema.cpp
  PUBLIC plugboard_rpc
  PRIVATE Boost::url nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
plugboard_export(dialects dialects)
