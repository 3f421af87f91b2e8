plugboard_library(http
  SOURCES api.cpp exchange.cpp guard.cpp ndjson.cpp representation.cpp server.cpp session.cpp urls.cpp
  PUBLIC plugboard_runtime
  PRIVATE Boost::url OpenSSL::Crypto)
