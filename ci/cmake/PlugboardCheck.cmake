# Registers a conformance check as the ctest test NAME.
#
#   plugboard_add_check(NAME FOLDER my-plugin [OPTIONS --exercise ...])
#   plugboard_add_check(NAME DIALECT executa COMMAND my-target-or-program [ARGUMENT...] [OPTIONS ...])
#
# It runs in the current source folder, and leaves NAME.xml and NAME.html in the current binary folder.
function(plugboard_add_check name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER;DIALECT" "COMMAND;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR (arg_FOLDER AND arg_COMMAND) OR NOT (arg_FOLDER OR (arg_COMMAND AND arg_DIALECT)))
    message(FATAL_ERROR "plugboard_add_check(${name}) needs either FOLDER, or DIALECT and COMMAND")
  endif()

  set(words ${arg_OPTIONS} --junit ${CMAKE_CURRENT_BINARY_DIR}/${name}.xml --html ${CMAKE_CURRENT_BINARY_DIR}/${name}.html)
  if(arg_DIALECT)
    list(APPEND words --dialect ${arg_DIALECT})
  endif()
  if(arg_FOLDER)
    cmake_path(ABSOLUTE_PATH arg_FOLDER)
    list(APPEND words ${arg_FOLDER})
  else()
    list(POP_FRONT arg_COMMAND program)
    if(TARGET ${program})
      set(program $<TARGET_FILE:${program}>)
    endif()
    list(APPEND words -- ${program} ${arg_COMMAND})
  endif()
  add_test(NAME ${name} COMMAND $<TARGET_FILE:Plugboard::check> ${words} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()
