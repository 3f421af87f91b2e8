plugboard_library(rpc
  SOURCES call_handle.cpp connection.cpp connection_bad_input.cpp connection_sending.cpp connection_timeouts.cpp
          large_input.cpp memory_failures.cpp outgoing.cpp peer.cpp protocol.cpp redactor.cpp result.cpp
          secret_members.cpp trace.cpp traffic.cpp traffic_tap.cpp unfinished_message.cpp
  PUBLIC plugboard_process plugboard_wire)
# Alone, so that a program which writes no transcript does not load OpenSSL for its base64.
set_source_files_properties(traffic.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
plugboard_export(rpc rpc)
plugboard_inline_freely(rpc)
