find_package(GTest REQUIRED)
include(GoogleTest)

if(WIN32)
  set(system_tests support/windows/system.cpp process/windows/child_test.cpp process/windows/command_test.cpp
                   process/windows/files_test.cpp process/windows/streams_test.cpp http/windows/host_test.cpp)
else()
  set(system_tests support/posix/system.cpp process/posix/child_test.cpp process/posix/guardian_test.cpp
                   process/posix/output_test.cpp runtime/posix/stuck_file_test.cpp)
endif()
plugboard_dialect_sources(dialect_tests @id@/*.cpp)
plugboard_program(plugboard-tests
  SOURCES support/described.cpp support/harness.cpp support/http_client.cpp support/served.cpp
          ${dialect_tests} ${system_tests}
          cli/cli_test.cpp cli/inspect_test.cpp cli/service_test.cpp cli/trace_test.cpp cli/unused_flags_test.cpp
          conformance/acp_shapes_test.cpp conformance/acp_test.cpp conformance/checker_test.cpp
          conformance/every_fault_test.cpp conformance/generated_test.cpp conformance/interrupt_test.cpp
          conformance/json_subset_test.cpp conformance/machine_test.cpp conformance/port_test.cpp
          conformance/project_test.cpp conformance/proof_test.cpp conformance/reports_test.cpp
          conformance/samples_test.cpp conformance/selection_test.cpp conformance/start_test.cpp
          conformance/tools_test.cpp conformance/watch_test.cpp
          dialects/executa_test.cpp dialects/ora_ipc_protocol_test.cpp dialects/ora_test.cpp dialects/storage_test.cpp
          dialects/webcodex_schema_test.cpp dialects/webcodex_test.cpp
          fuzz/corpus_test.cpp
          gateway/checked_test.cpp gateway/clients.cpp gateway/features_test.cpp gateway/http_test.cpp
          gateway/names_test.cpp gateway/questions_test.cpp gateway/results_test.cpp gateway/sharing_test.cpp
          gateway/stdio_test.cpp
          http/agents_test.cpp http/basics_test.cpp http/credentials_test.cpp http/events_test.cpp
          http/exhaustion_test.cpp http/explanations_test.cpp http/fairness_test.cpp http/field_faults_test.cpp
          http/large_messages_test.cpp http/memory_test.cpp http/mounting_test.cpp http/operation_test.cpp
          http/plugins_test.cpp http/reload_test.cpp http/server_test.cpp http/soak_test.cpp http/stopping_test.cpp
          http/supervision_test.cpp
          http/apps/client_services_test.cpp http/apps/detached_test.cpp http/apps/pages_test.cpp
          http/apps/server_sent_events_test.cpp http/apps/typed_api_test.cpp
          mocks/agent_test.cpp mocks/replay_test.cpp mocks/script_test.cpp mocks/transcript_test.cpp
          orca/checked_test.cpp orca/flow_test.cpp orca/follow_up_test.cpp orca/generations_test.cpp
          orca/hosted_test.cpp orca/journal_test.cpp orca/kills_test.cpp orca/mail_test.cpp orca/mends_test.cpp
          orca/mock_current_test.cpp orca/mock_test.cpp orca/tools_test.cpp
          pages/browsers_test.cpp
          plugins/tunnel_test.cpp
          process/capture_test.cpp process/coarse_clock_test.cpp process/confined_folder_test.cpp
          process/diagnosis_test.cpp process/glob_test.cpp process/log_ring_test.cpp process/pipe_test.cpp
          process/secrets_test.cpp process/worker_test.cpp
          released/lists_test.cpp released/orca_test.cpp released/routes_test.cpp released/stored_test.cpp
          rpc/peer_test.cpp rpc/redactor_test.cpp rpc/traffic_tap_test.cpp
          runtime/discovery_test.cpp runtime/handles_test.cpp runtime/host_test.cpp runtime/launch_test.cpp
          runtime/model_test.cpp runtime/restarts_test.cpp runtime/waiting_test.cpp
          schema/plain_schema_test.cpp schema/validator_test.cpp
          sdk/core_test.cpp sdk/cpp_test.cpp sdk/examples_test.cpp sdk/executa_test.cpp sdk/limits_test.cpp
          sdk/scaffold_test.cpp sdk/schemas_test.cpp sdk/typescript_test.cpp
          wire/framing_test.cpp wire/json_test.cpp wire/properties_test.cpp wire/scanner_test.cpp wire/text_test.cpp
  LINK plugboard_conformance plugboard_fuzz plugboard_gateway plugboard_schema plugboard_sdk GTest::gmock
       GTest::gtest_main nlohmann_json::nlohmann_json pugixml::pugixml rapidcheck)
target_include_directories(plugboard-tests PRIVATE .)
# The tests spend their time in the product, so optimising them would only slow the build.
target_compile_options(plugboard-tests PRIVATE -O0)
plugboard_program(awkward-plugin SOURCES sdk/awkward_plugin.cpp LINK plugboard_sdk)
target_include_directories(awkward-plugin PRIVATE .)
target_compile_options(awkward-plugin PRIVATE -O0)
add_dependencies(plugboard-tests awkward-plugin example-cli example-echo plugboard plugboard-check plugboard-mock
                 plugboard-mock-orca plugboard-orca plugboard-tunnel)

# The tests find the sources from their working directory.
set(discovery WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
              PROPERTIES TIMEOUT 900 ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")

if(WIN32)
  plugboard_program(windows-child SOURCES process/windows/child.cpp LINK plugboard_process plugboard_wire)
  add_dependencies(plugboard-tests windows-child)
  # With nothing inlined, the names of RapidCheck's templates are more than an object file can hold.
  set_source_files_properties(runtime/model_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
  # Wine is asked for the tests only when they are run.
  file(STRINGS windows/left_out.txt left_out REGEX "^[^#]")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS windows/left_out.txt)
  list(JOIN left_out ":" left_out)
  gtest_discover_tests(plugboard-tests DISCOVERY_MODE PRE_TEST TEST_FILTER "-${left_out}" ${discovery})
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/windows/run_alone.cmake)
  return()
endif()

plugboard_program(without-calls SOURCES process/posix/without_calls.cpp)
plugboard_program(wire-readings SOURCES wire/readings.cpp LINK plugboard_wire)
add_library(kill-point MODULE orca/posix/kill_point.cpp)
set_target_properties(kill-point PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
# It is also loaded into programs that have no sanitizer, and ahead of that of those that do.
target_compile_options(kill-point PRIVATE -fno-sanitize=all)
target_link_options(kill-point PRIVATE -fno-sanitize=all)
add_dependencies(plugboard-tests kill-point without-calls)

gtest_discover_tests(plugboard-tests ${discovery})

if(PLUGBOARD_INSTALL)
  add_subdirectory(manual)
endif()
add_subdirectory(released)

# The function that projects use for their own plugins.
plugboard_add_check(AddCheck.PassesASoundPlugin DIALECT executa COMMAND plugboard-mock executa OPTIONS --exercise)
plugboard_add_check(AddCheck.TakesAFolder FOLDER ${PROJECT_SOURCE_DIR}/host/plugins/agents/demo.agent)
plugboard_add_check(AddCheck.FailsAFaultyPlugin DIALECT executa COMMAND plugboard-mock executa --fault banner)
set_tests_properties(AddCheck.FailsAFaultyPlugin PROPERTIES WILL_FAIL ON)

if(TARGET plugboard-bench)
  # Only that each does its work: no time is judged.
  add_test(NAME Benchmarks.AllRun COMMAND plugboard-bench --benchmark_min_time=0)
  set_tests_properties(Benchmarks.AllRun PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR OCCURRED" TIMEOUT 900)
endif()
