find_package(benchmark REQUIRED)

add_library(bench_bare_child OBJECT posix/bare_child.cpp)
plugboard_compile_settings(bench_bare_child)
plugboard_program(plugboard-bench
  SOURCES bare.cpp host.cpp main.cpp samples.cpp wire.cpp
  LINK bench_bare_child plugboard_runtime benchmark::benchmark simdjson::simdjson)
plugboard_program(bench-bare-http SOURCES bare_http.cpp LINK Boost::headers Threads::Threads)
plugboard_program(bench-mcp-driver SOURCES mcp_driver.cpp LINK bench_bare_child plugboard_wire)
plugboard_program(bench-mcp-echo SOURCES posix/mcp_echo.cpp LINK plugboard_wire)
# Linked statically, so that starting it costs little beside what its parent does.
add_executable(bench-echo posix/echo.cpp)
target_link_options(bench-echo PRIVATE -static)
plugboard_compile_settings(bench-echo)
add_dependencies(plugboard-bench bench-bare-http bench-echo bench-mcp-driver bench-mcp-echo example-echo plugboard
                 plugboard-check plugboard-mock plugboard-tunnel)
