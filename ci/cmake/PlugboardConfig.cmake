# For find_package(Plugboard): the libraries Plugboard::host and Plugboard::sdk, and plugboard_add_check.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.81 COMPONENTS filesystem url)
find_dependency(OpenSSL COMPONENTS Crypto)
foreach(package CLI11 fmt nlohmann_json simdjson Threads tomlplusplus)
  find_dependency(${package})
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/PlugboardTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/PlugboardCheck.cmake)
