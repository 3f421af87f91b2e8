plugboard_library(fuzz
  SOURCES connection.cpp dialects.cpp files.cpp targets.cpp wire.cpp
  PUBLIC plugboard_mocks
  PRIVATE plugboard_schema nlohmann_json::nlohmann_json)

if(PLUGBOARD_FUZZ)
  plugboard_program(plugboard-fuzz SOURCES entry.cpp LINK plugboard_fuzz)
  target_link_options(plugboard-fuzz PRIVATE -fsanitize=fuzzer -fprofile-instr-generate)
  target_compile_options(plugboard_wire PRIVATE -fprofile-instr-generate -fcoverage-mapping)
else()
  # Compiled all the same, so that it is linted and cannot rot.
  add_library(plugboard_fuzz_entry OBJECT entry.cpp)
  target_link_libraries(plugboard_fuzz_entry PRIVATE plugboard_fuzz)
endif()
