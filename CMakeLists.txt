cmake_minimum_required(VERSION 3.25)
project(Plugboard VERSION 0.1.0 LANGUAGES CXX)

option(PLUGBOARD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PLUGBOARD_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(Boost 1.81 REQUIRED COMPONENTS filesystem url)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

include(ci/cmake/targets.cmake)

add_subdirectory(host)
add_subdirectory(mocks)
add_subdirectory(conformance)

if(PLUGBOARD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
