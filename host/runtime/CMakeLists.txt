plugboard_library(runtime
  SOURCES agent_sessions.cpp autostart.cpp detached_turn.cpp discovery.cpp event_hub.cpp events.cpp finder.cpp
          generation.cpp generation_start.cpp host.cpp ids.cpp instance.cpp instance_calls.cpp instance_turns.cpp
          permissions.cpp registry.cpp restarts.cpp stream.cpp trials.cpp turn_archive.cpp
  PUBLIC plugboard_dialects)
plugboard_export(runtime host)
