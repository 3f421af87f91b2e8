# The build folder is laid out as the installed tree is, so the programs and find_package work from either.
include(CMakePackageConfigHelpers)
set(package lib/cmake/Plugboard)

add_executable(Plugboard::check ALIAS plugboard-check)
set_target_properties(plugboard-check PROPERTIES EXPORT_NAME check)
install(TARGETS plugboard-check EXPORT Plugboard)
install(TARGETS plugboard plugboard-mock plugboard-mock-orca plugboard-orca plugboard-tunnel example-cli example-echo)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/plugboard DESTINATION share)
install(DIRECTORY docs/ DESTINATION share/doc/plugboard)

export(EXPORT Plugboard NAMESPACE Plugboard:: FILE ${PROJECT_BINARY_DIR}/${package}/PlugboardTargets.cmake)
install(EXPORT Plugboard NAMESPACE Plugboard:: FILE PlugboardTargets.cmake DESTINATION ${package})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package}/PlugboardConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
foreach(file PlugboardConfig.cmake PlugboardCheck.cmake)
  configure_file(ci/cmake/${file} ${PROJECT_BINARY_DIR}/${package}/${file} COPYONLY)
endforeach()
install(FILES ci/cmake/PlugboardConfig.cmake ci/cmake/PlugboardCheck.cmake
              ${PROJECT_BINARY_DIR}/${package}/PlugboardConfigVersion.cmake DESTINATION ${package})
