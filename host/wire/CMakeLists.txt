plugboard_library(wire
  SOURCES encodings.cpp envelope.cpp framing.cpp json_string.cpp json_view.cpp json_writer.cpp scanner.cpp
          schema.cpp text.cpp version.cpp
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto simdjson::simdjson)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS PLUGBOARD_VERSION="${PROJECT_VERSION}")
# Alone, so that a program which needs no OpenSSL does not load it.
set_source_files_properties(encodings.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
plugboard_export(wire wire)
