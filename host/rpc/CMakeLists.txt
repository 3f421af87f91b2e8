plugboard_library(rpc
  SOURCES call_handle.cpp connection.cpp peer.cpp protocol.cpp result.cpp
  PUBLIC plugboard_process plugboard_wire)
plugboard_export(rpc rpc)
