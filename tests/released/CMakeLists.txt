# What release 70f2ad3 promised; docs/architecture.md has the terms. A failure here is mended in the product.

# An include root with the public headers alone, so that one which includes a private header does not compile.
set(public ${CMAKE_CURRENT_BINARY_DIR}/public)
file(REMOVE_RECURSE ${public})
plugboard_public_headers(headers)
foreach(header IN LISTS headers)
  cmake_path(GET header PARENT_PATH folder)
  string(REGEX REPLACE "^plugboard/([^/]+)/.*" "\\1" library ${header})
  file(MAKE_DIRECTORY ${public}/${folder})
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/include/${library}/${header} ${public}/${header} SYMBOLIC)
endforeach()

# LINK_ONLY keeps the libraries' own include roots out.
plugboard_program(released-embedder
  SOURCES declarations/wire.cpp declarations/process.cpp declarations/rpc.cpp declarations/dialects.cpp
          declarations/runtime.cpp
          embedder/host_test.cpp embedder/own_dialect_test.cpp embedder/parts_test.cpp
  LINK $<LINK_ONLY:Plugboard::host> Boost::headers nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
plugboard_program(released-plugin
  SOURCES plugin/declarations.cpp plugin/main.cpp
  LINK $<LINK_ONLY:Plugboard::sdk> Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)
foreach(program released-embedder released-plugin)
  target_include_directories(${program} PRIVATE . ${public})
  # Optimising would drop the references that have to link. offsetof is sound for any class with no virtual base.
  target_compile_options(${program} PRIVATE -O0 -Wno-invalid-offsetof)
endforeach()
add_dependencies(released-embedder released-plugin plugboard-mock)
gtest_discover_tests(released-embedder DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 180)

# The targets, as add_subdirectory and FetchContent give them.
include(package/targets.cmake)
if(PLUGBOARD_INSTALL)
  add_test(NAME ReleasedPackage.FindPackageGivesItsTargets
           COMMAND ${CMAKE_COMMAND} --fresh -S ${CMAKE_CURRENT_SOURCE_DIR}/package -B consumer -G ${CMAKE_GENERATOR}
                   -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DBoost_DIR=${Boost_DIR}
                   -DPlugboard_DIR=${PROJECT_BINARY_DIR}/lib/cmake/Plugboard)
  add_test(NAME ReleasedPackage.InstallsItsHeadersAndNoPrivateOne
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DPUBLIC=${public}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/package/headers.cmake)
endif()
