plugboard_library(schema
  SOURCES pattern.cpp plain_schema.cpp validator.cpp
  PUBLIC plugboard_wire
  PRIVATE re2::re2)
target_include_directories(plugboard_schema SYSTEM PRIVATE ${jsoncons_INCLUDE_DIR})
# Alone, since jsoncons takes most of a minute to compile.
set_source_files_properties(validator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
plugboard_export(schema schema)
