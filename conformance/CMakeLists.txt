plugboard_library(conformance
  SOURCES agent_moves.cpp causes.cpp dice.cpp driver_probe.cpp embedded.cpp frame_diagnosis.cpp json_subset.cpp
          ledger.cpp log_lines.cpp machine.cpp probe.cpp probe_output.cpp probe_start.cpp probe_waiting.cpp
          repair.cpp rule.cpp scratch.cpp shell.cpp subject.cpp suite.cpp target.cpp
          samples/pattern.cpp samples/samples.cpp samples/scalars.cpp samples/schema.cpp
          generated/fuzz.cpp generated/performance.cpp generated/replay.cpp generated/trial.cpp
          run/attempt.cpp run/baseline.cpp run/judge.cpp run/runner.cpp run/selection.cpp run/untested.cpp
          reports/html.cpp reports/json.cpp reports/junit.cpp reports/markup.cpp reports/rule_lists.cpp
          reports/terminal.cpp reports/wording.cpp
          rules/table.cpp
          rules/acp/audit.cpp rules/acp/cancel.cpp rules/acp/conversation.cpp rules/acp/edit_turn.cpp
          rules/acp/errors.cpp rules/acp/handshake.cpp rules/acp/history.cpp rules/acp/isolation.cpp rules/acp/lists.cpp
          rules/acp/mcp.cpp rules/acp/negotiation.cpp rules/acp/permissions.cpp rules/acp/reading.cpp
          rules/acp/session_audit.cpp rules/acp/sessions.cpp rules/acp/settings.cpp rules/acp/shapes.cpp
          rules/acp/steps.cpp rules/acp/subagent_audit.cpp rules/acp/subagents.cpp rules/acp/suite.cpp
          rules/acp/traffic.cpp rules/acp/turns.cpp
          rules/client/audit.cpp rules/client/client_probe.cpp rules/client/messages.cpp rules/client/opening.cpp
          rules/client/services.cpp rules/client/suite.cpp
          rules/common/calling_back.cpp rules/common/common.cpp rules/common/frames.cpp rules/common/ids.cpp
          rules/common/json.cpp rules/common/jsonrpc.cpp rules/common/lines.cpp rules/common/not_a_number.cpp
          rules/common/over_time.cpp rules/common/overlap.cpp rules/common/process.cpp rules/common/tool_calls.cpp
          rules/common/transport.cpp
          rules/executa/conversation.cpp rules/executa/credentials.cpp rules/executa/describe.cpp
          rules/executa/description.cpp rules/executa/invoke.cpp rules/executa/manifest_advice.cpp
          rules/executa/reverse.cpp rules/executa/reverse_params.cpp
          rules/executa/stand_ins.cpp rules/executa/start.cpp rules/executa/suite.cpp
          rules/executa/wrong_arguments.cpp
          rules/host/agents.cpp rules/host/calls.cpp rules/host/discovery.cpp rules/host/failures.cpp
          rules/host/host_probe.cpp rules/host/http_call.cpp rules/host/lifecycle.cpp rules/host/pipes.cpp
          rules/host/port.cpp rules/host/suite.cpp
          rules/ora/agent.cpp rules/ora/conversation.cpp rules/ora/registration.cpp rules/ora/requests.cpp
          rules/ora/suite.cpp
          rules/ora_ipc/agent.cpp rules/ora_ipc/conversation.cpp rules/ora_ipc/lifecycle.cpp rules/ora_ipc/messages.cpp
          rules/ora_ipc/suite.cpp rules/ora_ipc/turns.cpp
          rules/webcodex/calls.cpp rules/webcodex/catalogue.cpp rules/webcodex/conversation.cpp rules/webcodex/listing.cpp
          rules/webcodex/start.cpp rules/webcodex/suite.cpp
  PUBLIC plugboard_transcript
  PRIVATE pugixml::pugixml rapidcheck)
plugboard_embed(plugboard_conformance files.inc ${CMAKE_CURRENT_SOURCE_DIR}/embedded)
plugboard_program(plugboard-check SOURCES cli/commands.cpp cli/main.cpp LINK plugboard_conformance CLI11::CLI11)
# A rule for agents, and those for hosts and clients, start the mock.
add_dependencies(plugboard-check plugboard-mock)
add_executable(Plugboard::check ALIAS plugboard-check)
