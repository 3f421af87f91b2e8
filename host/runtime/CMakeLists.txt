plugboard_library(runtime
  SOURCES agent_sessions.cpp candidates.cpp discovery.cpp event_hub.cpp events.cpp host.cpp ids.cpp instance.cpp
          instance_calls.cpp instance_start.cpp permissions.cpp restarts.cpp stream.cpp
  PUBLIC plugboard_dialects)
plugboard_export(runtime host)
