plugboard_library(transcript
  SOURCES json_edit.cpp transcript.cpp
  PUBLIC plugboard_dialects)
