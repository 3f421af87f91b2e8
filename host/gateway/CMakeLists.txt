plugboard_library(gateway
  SOURCES call_queue.cpp client.cpp failures.cpp gateway.cpp gathering.cpp http_channel.cpp http_endpoint.cpp
          http_sessions.cpp listener.cpp listening.cpp message.cpp mirrored_headers.cpp names.cpp offered_tools.cpp
          prompts.cpp questions.cpp relay.cpp relay_questions.cpp request.cpp request_state.cpp resource_owners.cpp
          resources.cpp response_form.cpp results.cpp roster.cpp server_result.cpp shapes.cpp shared_plugin.cpp
          stdio_endpoint.cpp tools.cpp traffic.cpp watches.cpp
  PUBLIC plugboard_http plugboard_schema
  PRIVATE Boost::url)
plugboard_inline_freely(gateway)
