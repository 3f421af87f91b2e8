plugboard_library(runtime
  SOURCES agent_sessions.cpp discovery.cpp event_hub.cpp events.cpp host.cpp ids.cpp instance.cpp permissions.cpp stream.cpp
  PUBLIC plugboard_dialects)
add_library(Plugboard::host ALIAS plugboard_runtime)
