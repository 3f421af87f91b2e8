function(plugboard_compile_settings target)
  # Designated initializers leave out the members whose defaults are wanted.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${PLUGBOARD_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
      # From version 13, g++ suspects every function that returns a reference and is given a temporary.
      target_compile_options(${target} PRIVATE -Wno-dangling-reference)
    else()
      # At -O3, version 12 suspects the standard library's own strings.
      target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Wno-restrict>)
    endif()
    # At -O3, versions 12 and 14 suspect the standard library's own variants.
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Wno-maybe-uninitialized>)
  endif()
  # Most of a file's time goes into the standard headers, so those of one folder are compiled together.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PLUGBOARD_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${target}/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes the current folder the library plugboard_NAME, whose headers are included as "plugboard/NAME/...".
# Each library has an include root of its own, so a file can include only what its target links.
function(plugboard_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/plugboard)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/plugboard/${name} SYMBOLIC)
  add_library(plugboard_${name} STATIC ${arg_SOURCES})
  target_compile_features(plugboard_${name} PUBLIC cxx_std_20)
  target_include_directories(plugboard_${name} PUBLIC $<BUILD_INTERFACE:${root}>)
  target_link_libraries(plugboard_${name} PUBLIC ${arg_PUBLIC} PRIVATE fmt::fmt ${arg_PRIVATE})
  plugboard_compile_settings(plugboard_${name})
endfunction()

# For a library that every call goes through. g++ stops inlining once a unit has grown by 40%, and a folder is one unit,
# so it would leave even the move of a string as a call.
function(plugboard_inline_freely name)
  target_compile_options(plugboard_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200>)
endfunction()

# Sets `result` to the headers that other projects may include, such as plugboard/runtime/host.hpp.
function(plugboard_public_headers result)
  set(list ${PROJECT_SOURCE_DIR}/host/public_headers.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(STRINGS ${list} headers REGEX "^[^#]")
  set(${result} ${headers} PARENT_SCOPE)
endfunction()

# Offers the library of the current folder to other projects, as Plugboard::NAME. Only its public headers are installed.
function(plugboard_export target name)
  add_library(Plugboard::${name} ALIAS plugboard_${target})
  if(NOT PLUGBOARD_INSTALL OR PLUGBOARD_STATIC_LIBRARIES)
    return()
  endif()
  set_target_properties(plugboard_${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS plugboard_${target} EXPORT Plugboard ARCHIVE DESTINATION lib/plugboard INCLUDES DESTINATION include)
  plugboard_public_headers(headers)
  list(FILTER headers INCLUDE REGEX "^plugboard/${target}/")
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH folder)
    cmake_path(RELATIVE_PATH header BASE_DIRECTORY plugboard/${target} OUTPUT_VARIABLE file)
    install(FILES ${file} DESTINATION include/${folder} COMPONENT headers)
  endforeach()
endfunction()

function(plugboard_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE fmt::fmt ${arg_LINK} $<$<PLATFORM_ID:Windows>:plugboard_program_start>)
  plugboard_compile_settings(${name})
endfunction()

# Compiles text files into `target` as the rows {"relative/path", "content"} of the include file `table`.
# In them, "@DIALECTS@" becomes the names of the dialects, each in quotes. Globs after `folder` choose among them.
function(plugboard_embed target table folder)
  list(JOIN PLUGBOARD_DIALECTS [[", "]] dialects)
  set(globs *)
  if(ARGN)
    set(globs ${ARGN})
  endif()
  list(TRANSFORM globs PREPEND ${folder}/)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${globs})
  list(FILTER files EXCLUDE REGEX "^node_modules/")
  set(rows "")
  foreach(file IN LISTS files)
    file(READ ${folder}/${file} content)
    string(REPLACE @DIALECTS@ "${dialects}" content "${content}")
    string(APPEND rows "{\"${file}\", R\"embedded(${content})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
  endforeach()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${table})
  file(WRITE ${output}.new "${rows}")
  file(COPY_FILE ${output}.new ${output} ONLY_IF_DIFFERENT)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
