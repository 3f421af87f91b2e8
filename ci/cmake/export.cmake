# What find_package(Plugboard) reads, in the build folder and in the installed tree.
include(CMakePackageConfigHelpers)
set(package lib/cmake/Plugboard)

export(EXPORT Plugboard NAMESPACE Plugboard:: FILE ${PROJECT_BINARY_DIR}/${package}/PlugboardTargets.cmake)
install(EXPORT Plugboard NAMESPACE Plugboard:: FILE PlugboardTargets.cmake DESTINATION ${package})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package}/PlugboardConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(ci/cmake/PlugboardConfig.cmake.in ${PROJECT_BINARY_DIR}/${package}/PlugboardConfig.cmake @ONLY)
configure_file(ci/cmake/PlugboardCheck.cmake ${PROJECT_BINARY_DIR}/${package}/PlugboardCheck.cmake COPYONLY)
configure_file(ci/cmake/Findre2.cmake ${PROJECT_BINARY_DIR}/${package}/Findre2.cmake COPYONLY)
install(FILES ci/cmake/Findre2.cmake DESTINATION ${package})
foreach(part Check Config ConfigVersion)
  install(FILES ${PROJECT_BINARY_DIR}/${package}/Plugboard${part}.cmake DESTINATION ${package})
endforeach()
