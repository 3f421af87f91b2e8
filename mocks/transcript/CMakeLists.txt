plugboard_library(transcript
  SOURCES json_edit.cpp recorder.cpp redactor.cpp transcript.cpp
  PUBLIC plugboard_dialects)
