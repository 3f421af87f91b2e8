plugboard_library(http
  SOURCES accept.cpp agent_routes.cpp api.cpp call.cpp client_timeout.cpp detached_stream.cpp exchange.cpp guard.cpp
          line_body.cpp metrics.cpp origins.cpp plugin_routes.cpp representation.cpp request_parser.cpp
          response_head.cpp router.cpp server.cpp server_routes.cpp session.cpp session_sending.cpp session_watching.cpp
          streams.cpp tickets.cpp unknown_members.cpp urls.cpp
  PUBLIC plugboard_runtime
  PRIVATE Boost::url OpenSSL::Crypto)
plugboard_embed(plugboard_http openapi.inc ${CMAKE_CURRENT_SOURCE_DIR}/openapi)
plugboard_export(http http)
