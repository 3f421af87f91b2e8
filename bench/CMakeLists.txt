find_package(benchmark REQUIRED)

plugboard_program(plugboard-bench
  SOURCES posix/bare.cpp host.cpp main.cpp samples.cpp wire.cpp
  LINK plugboard_runtime benchmark::benchmark nlohmann_json::nlohmann_json simdjson::simdjson)
plugboard_program(bench-bare-http SOURCES bare_http.cpp LINK Boost::headers Threads::Threads)
# Linked statically, so that starting it costs little beside what its parent does.
add_executable(bench-echo posix/echo.cpp)
target_link_options(bench-echo PRIVATE -static)
plugboard_compile_settings(bench-echo)
add_dependencies(plugboard-bench bench-bare-http bench-echo plugboard plugboard-check plugboard-mock plugboard-tunnel)
