plugboard_dialect_sources(dialect_sources rules/@id@/*.cpp)
plugboard_library(conformance
  SOURCES agent_moves.cpp causes.cpp driver_probe.cpp embedded.cpp frame_diagnosis.cpp json_subset.cpp ledger.cpp
          listed_calls.cpp log_lines.cpp machine.cpp move_choices.cpp plan.cpp probe.cpp probe_output.cpp
          probe_start.cpp probe_waiting.cpp repair.cpp rule.cpp scratch.cpp shell.cpp subject.cpp suite.cpp target.cpp
          stream_diagnosis.cpp watcher.cpp
          samples/pattern.cpp samples/samples.cpp samples/scalars.cpp samples/schema.cpp
          generated/fuzz.cpp generated/replay.cpp generated/trial.cpp generated/valid_part.cpp
          run/attempt.cpp run/baseline.cpp run/judge.cpp run/report.cpp run/revisions.cpp run/runner.cpp
          run/selection.cpp run/untested.cpp
          reports/fault_place.cpp reports/github.cpp reports/html.cpp reports/json.cpp reports/junit.cpp
          reports/manual.cpp reports/markup.cpp reports/page_data.cpp reports/page_rows.cpp reports/rule_lists.cpp
          reports/survey.cpp reports/terminal.cpp reports/wording.cpp
          rules/table.cpp ${dialect_sources}
          rules/client/audit.cpp rules/client/client_probe.cpp rules/client/messages.cpp rules/client/opening.cpp
          rules/client/services.cpp rules/client/suite.cpp
          rules/mcp_client/audit.cpp rules/mcp_client/client_probe.cpp rules/mcp_client/lifetime.cpp
          rules/mcp_client/listener.cpp rules/mcp_client/messages.cpp rules/mcp_client/opening.cpp
          rules/mcp_client/results.cpp rules/mcp_client/schemas.cpp rules/mcp_client/suite.cpp
          rules/common/calling_back.cpp rules/common/common.cpp rules/common/frames.cpp rules/common/ids.cpp
          rules/common/json.cpp rules/common/jsonrpc.cpp rules/common/lines.cpp rules/common/not_a_number.cpp
          rules/common/over_time.cpp rules/common/overlap.cpp rules/common/process.cpp rules/common/shapes.cpp
          rules/common/text_mode.cpp rules/common/tool_calls.cpp rules/common/transport.cpp
          rules/host/agents.cpp rules/host/calls.cpp rules/host/discovery.cpp rules/host/failures.cpp
          rules/host/host_probe.cpp rules/host/http_call.cpp rules/host/lifecycle.cpp rules/host/pipes.cpp
          rules/host/port.cpp rules/host/suite.cpp
  PUBLIC plugboard_transcript
  PRIVATE plugboard_pages plugboard_schema pugixml::pugixml rapidcheck)
plugboard_embed(plugboard_conformance files.inc ${CMAKE_CURRENT_SOURCE_DIR}/embedded)
plugboard_embed(plugboard_conformance page.inc ${CMAKE_CURRENT_SOURCE_DIR}/page/dist)
list(TRANSFORM PLUGBOARD_DIALECTS APPEND .md OUTPUT_VARIABLE cited_pages)
plugboard_embed(plugboard_conformance manual.inc ${PROJECT_SOURCE_DIR}/docs ${cited_pages} hosts-and-clients.md)
# So that a change of the page or the manual compiles only one small file.
set_source_files_properties(reports/html.cpp reports/manual.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
plugboard_dialect_lines(plugboard_conformance suite_headers.inc [[#include "plugboard/conformance/rules/@id@/suite.hpp"]]
                        ${PLUGBOARD_DIALECTS})
plugboard_dialect_lines(plugboard_conformance suites.inc "@id@::suite()," ${PLUGBOARD_DIALECTS})
plugboard_program(plugboard-check
  SOURCES cli/arguments.cpp cli/commands.cpp cli/console.cpp cli/listed_servers.cpp cli/main.cpp cli/outputs.cpp
          cli/slips.cpp
  LINK plugboard_conformance CLI11::CLI11)
# A rule for agents, and those for hosts and clients, start the mock.
add_dependencies(plugboard-check plugboard-mock)
add_executable(Plugboard::check ALIAS plugboard-check)
