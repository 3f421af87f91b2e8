#pragma once

#include "plugboard/http/call.hpp"

// The handlers of the REST API. Their table is in api.cpp.
namespace plugboard::http::routes {

// plugin_routes.cpp
void scan(const Call& call);
void list(const Call& call);
void start(const Call& call);
void check(const Call& call);
void reload(const Call& call);
void activate(const Call& call);
void invoke(const Call& call);
void tools(const Call& call);
void call_tool(const Call& call);
void events(const Call& call);
void logs(const Call& call);
void stop(const Call& call);

// agent_routes.cpp
void connect(const Call& call);
void authenticate(const Call& call);
void forward(const Call& call);
void prompt(const Call& call);
void cancel(const Call& call);
void permission(const Call& call);
void permissions(const Call& call);
void turns(const Call& call);
void turn(const Call& call);

// server_routes.cpp
void ticket(const Call& call);
void health(const Call& call);
void show_metrics(const Call& call);
void openapi(const Call& call);

}  // namespace plugboard::http::routes
