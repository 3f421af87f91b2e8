plugboard_library(orca
  SOURCES check.cpp cli.cpp cli_process.cpp coordinator.cpp delivery.cpp documents.cpp envelope.cpp follow_up.cpp
          inbox.cpp inbox_file.cpp journal.cpp lifecycle.cpp mail_tools.cpp reply.cpp run_tools.cpp shared_state.cpp
          tool.cpp transcript_tools.cpp worker_tools.cpp
  PUBLIC plugboard_dialects plugboard_sdk)
plugboard_program(plugboard-orca SOURCES main.cpp LINK plugboard_orca)
