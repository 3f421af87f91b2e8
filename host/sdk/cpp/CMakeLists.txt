plugboard_library(sdk
  SOURCES agent_bootstrap.cpp host_link.cpp ora_ipc_server.cpp
  PUBLIC plugboard_dialects)
