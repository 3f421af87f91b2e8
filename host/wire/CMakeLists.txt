plugboard_library(wire
  SOURCES byte_search.cpp encodings.cpp envelope.cpp framing.cpp json_members.cpp json_string.cpp json_tree.cpp
          json_view.cpp json_writer.cpp scanner.cpp schema.cpp spelling.cpp text.cpp version.cpp
  PUBLIC nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto simdjson::simdjson)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS PLUGBOARD_VERSION="${PROJECT_VERSION}")
# Alone, so that a program which needs no OpenSSL does not load it.
set_source_files_properties(encodings.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
plugboard_export(wire wire)
plugboard_inline_freely(wire)
