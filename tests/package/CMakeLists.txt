# A project of someone else's, which ci/package-test copies out of the checkout. It takes its sources from the manual.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Plugboard GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(Plugboard)
else()
  find_package(Plugboard 0.1 REQUIRED)
endif()

add_executable(greeter greeter.cpp)
target_link_libraries(greeter PRIVATE Plugboard::sdk)
add_executable(embedder embedder.cpp)
target_link_libraries(embedder PRIVATE Plugboard::host)
add_executable(mounter mounter.cpp)
target_link_libraries(mounter PRIVATE Plugboard::http)

enable_testing()
plugboard_add_check(conformance DIALECT executa COMMAND greeter OPTIONS --exercise)
