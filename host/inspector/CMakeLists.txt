plugboard_library(inspector
  SOURCES calls.cpp check_command.cpp check_run.cpp failures.cpp fault_finder.cpp feed.cpp inspected_plugin.cpp
          inspector.cpp manifest_json.cpp page.cpp traffic_log.cpp transcripts.cpp
  PUBLIC plugboard_http
  PRIVATE plugboard_pages)
plugboard_embed(plugboard_inspector page.inc ${CMAKE_CURRENT_SOURCE_DIR}/page/dist)
# So that a change of the page compiles only this file.
set_source_files_properties(page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
