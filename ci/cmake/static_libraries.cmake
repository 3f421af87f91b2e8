# The targets of libraries.cmake, for static programs. Debian's own CMake files know only its shared libraries.
set(usr ${PLUGBOARD_STATIC_LIBRARIES}/usr)
find_package(Threads REQUIRED)
include_directories(SYSTEM ${usr}/include ${usr}/include/${CMAKE_LIBRARY_ARCHITECTURE})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections;-fdata-sections>")
add_link_options(-static -Wl,--gc-sections)

function(plugboard_from_headers target)
  add_library(${target} INTERFACE IMPORTED)
  target_compile_definitions(${target} INTERFACE ${ARGN})
endfunction()

function(plugboard_from_archive target name)
  add_library(${target} STATIC IMPORTED)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${usr}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lib${name}.a)
endfunction()

plugboard_from_headers(Boost::headers)
plugboard_from_headers(CLI11::CLI11)
plugboard_from_headers(fmt::fmt FMT_HEADER_ONLY)
plugboard_from_headers(nlohmann_json::nlohmann_json)
plugboard_from_headers(spdlog::spdlog SPDLOG_FMT_EXTERNAL)
plugboard_from_headers(tomlplusplus::tomlplusplus)
plugboard_from_archive(Boost::filesystem boost_filesystem)
plugboard_from_archive(Boost::url boost_url)
plugboard_from_archive(OpenSSL::Crypto crypto)
plugboard_from_archive(pugixml::pugixml pugixml)
plugboard_from_archive(rapidcheck rapidcheck)
plugboard_from_archive(re2::re2 re2)

# These are there only if OpenSSL needs them.
file(GLOB compressors ${usr}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libz.a ${usr}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libzstd.a)
target_link_libraries(OpenSSL::Crypto INTERFACE ${compressors})
# And these only if RE2 does. They need each other.
file(GLOB abseil ${usr}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libabsl_*.a)
target_link_libraries(re2::re2 INTERFACE -Wl,--start-group ${abseil} -Wl,--end-group)

if(WIN32)
  add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOGDI BOOST_URL_STATIC_LINK)
  # The other semaphore of MinGW's g++ 12 loses wake-ups, and std::stop_callback waits on one.
  add_compile_definitions(_GLIBCXX_USE_POSIX_SEMAPHORE=1)
  # A folder's unit has more sections than a plain object file can hold.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj>)
  # Threads get as much stack as on Linux, which the limits on nesting count on.
  add_link_options(-Wl,--stack,8388608)
  target_link_libraries(OpenSSL::Crypto INTERFACE crypt32 ws2_32)
  set(GTest_DIR ${usr}/lib/cmake/GTest)
endif()

set(simdjson ${PLUGBOARD_STATIC_LIBRARIES}/simdjson)
add_library(simdjson STATIC ${simdjson}/src/simdjson.cpp)
target_include_directories(simdjson SYSTEM PUBLIC ${simdjson}/include PRIVATE ${simdjson}/src)
add_library(simdjson::simdjson ALIAS simdjson)
