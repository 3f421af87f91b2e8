# The one table of dialects, in the order of the manual. "Adding a dialect" in docs/architecture.md says what a row needs.
# A row is a rank and a name. Manifests are looked for by rank, lowest first.
set(dialect_table
  "3 ora-ipc"
  "1 ora"
  "4 webcodex"
  "2 executa"
  "5 acp"
  "6 mcp"
)

list(TRANSFORM dialect_table REPLACE "[0-9]+ " "" OUTPUT_VARIABLE PLUGBOARD_DIALECTS)
list(SORT dialect_table COMPARE NATURAL)
list(TRANSFORM dialect_table REPLACE "[0-9]+ " "" OUTPUT_VARIABLE PLUGBOARD_DIALECTS_BY_RANK)

# In the patterns below, @name@ is a dialect's name, and @id@ is the same with _ for -.

# Sets `variable` to the files that match `pattern` for any dialect.
function(plugboard_dialect_sources variable pattern)
  set(sources "")
  foreach(name IN LISTS PLUGBOARD_DIALECTS)
    string(MAKE_C_IDENTIFIER ${name} id)
    string(CONFIGURE "${pattern}" glob @ONLY)
    file(GLOB found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${glob})
    list(APPEND sources ${found})
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Gives `target` the include file `file`, with `pattern` as one line for each of the dialects that follow.
function(plugboard_dialect_lines target file pattern)
  set(lines "")
  foreach(name IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER ${name} id)
    string(CONFIGURE "${pattern}" line @ONLY)
    string(APPEND lines "${line}\n")
  endforeach()
  file(CONFIGURE OUTPUT embedded/${file} CONTENT "${lines}" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
