# The build folder is laid out as the installed tree is, so the programs and find_package work from either.
set_target_properties(plugboard-check PROPERTIES EXPORT_NAME check)
install(TARGETS plugboard-check EXPORT Plugboard)
set(other_programs plugboard plugboard-mock plugboard-mock-orca plugboard-orca plugboard-tunnel example-cli example-echo)
install(TARGETS ${other_programs})
add_custom_target(installed-programs DEPENDS plugboard-check ${other_programs})
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/plugboard DESTINATION share)
if(NOT WIN32)
  # systemd looks for a user's units there under /usr, /usr/local and ~/.local alike.
  configure_file(ci/packages/plugboard.service share/systemd/user/plugboard.service COPYONLY)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/systemd DESTINATION share)
endif()
install(DIRECTORY docs DESTINATION share/doc/plugboard)
install(FILES README.md DESTINATION share/doc/plugboard)
install(FILES LICENSE DESTINATION share/doc/plugboard RENAME copyright)

# Manual pages are made from what the programs print for --help, so they must run here.
find_program(HELP2MAN help2man)
if(HELP2MAN AND NOT CMAKE_CROSSCOMPILING)
  list(JOIN other_programs " " names)
  install(CODE "execute_process(COMMAND [[${PROJECT_SOURCE_DIR}/ci/manual-pages]] [[${PROJECT_BINARY_DIR}]]
                                        plugboard-check ${names} COMMAND_ERROR_IS_FATAL ANY)")
  install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 DESTINATION share/man)
endif()
