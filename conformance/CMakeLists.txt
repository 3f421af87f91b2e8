plugboard_library(conformance
  SOURCES frame_diagnosis.cpp probe.cpp rule.cpp runner.cpp target.cpp
          conversations/acp.cpp conversations/executa.cpp conversations/ora.cpp conversations/webcodex.cpp
          generated/agent_moves.cpp generated/dice.cpp generated/fuzz.cpp generated/replay.cpp generated/trial.cpp
          reports/json.cpp reports/terminal.cpp
          rules/table.cpp
          rules/common/frames.cpp rules/common/json.cpp rules/common/jsonrpc.cpp rules/common/process.cpp
          rules/common/transport.cpp
          rules/ora_ipc/agent.cpp rules/ora_ipc/conversation.cpp rules/ora_ipc/lifecycle.cpp rules/ora_ipc/messages.cpp
          rules/ora_ipc/suite.cpp rules/ora_ipc/turns.cpp
  PUBLIC plugboard_transcript
  PRIVATE rapidcheck)
plugboard_program(plugboard-check SOURCES main.cpp LINK plugboard_conformance CLI11::CLI11)
