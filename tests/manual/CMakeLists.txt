# These use an installed copy of Plugboard, with an empty home and a loopback of their own, as a new user would.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)
set(bun ${PROJECT_SOURCE_DIR}/build/tools/bun --no-install)
add_test(NAME Manual.Install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME Manual.Uninstall COMMAND ${CMAKE_COMMAND} -E rm -rf ${prefix})
set_tests_properties(Manual.Install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(Manual.Uninstall PROPERTIES FIXTURES_CLEANUP installed)

function(add_manual_test name script)
  add_test(NAME Manual.${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${PROJECT_SOURCE_DIR}/ci/isolated ${bun} ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(Manual.${name} PROPERTIES FIXTURES_REQUIRED installed TIMEOUT 900
                       ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${prefix}/bin)
endfunction()

add_manual_test(Links links.ts)
add_manual_test(Readme follow.ts README.md)
file(GLOB guides CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/guides/*.md)
foreach(guide IN LISTS guides)
  cmake_path(GET guide STEM name)
  add_manual_test(Guide.${name} follow.ts ${guide})
endforeach()
foreach(program plugboard plugboard-check plugboard-mock plugboard-mock-orca plugboard-orca plugboard-tunnel)
  add_manual_test(Help.${program} help.ts ${program})
endforeach()
