plugboard_library(dialects
  SOURCES agent.cpp config.cpp config_toml.cpp driver.cpp manifest.cpp table.cpp
          acp/client.cpp acp/protocol.cpp
          ora_ipc/agent_proxy.cpp ora_ipc/dialect.cpp ora_ipc/lifecycle.cpp ora_ipc/manifest.cpp ora_ipc/protocol.cpp
          ora_ipc/tunnel_messages.cpp
  PUBLIC plugboard_rpc
  PRIVATE tomlplusplus::tomlplusplus)
