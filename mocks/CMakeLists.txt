add_subdirectory(orca)
add_subdirectory(transcript)

plugboard_library(mocks
  SOURCES catalogue.cpp damage.cpp expressions.cpp install.cpp player.cpp record.cpp replay.cpp
          replay_counterparts.cpp replay_links.cpp script.cpp steps.cpp streams.cpp
  PUBLIC plugboard_transcript)
plugboard_embed(plugboard_mocks scripts.inc ${CMAKE_CURRENT_SOURCE_DIR}/scripts)
plugboard_dialect_lines(plugboard_mocks personalities.inc [[personality_of("@name@"),]] ${PLUGBOARD_DIALECTS})
plugboard_program(plugboard-mock SOURCES main.cpp LINK plugboard_mocks CLI11::CLI11)
