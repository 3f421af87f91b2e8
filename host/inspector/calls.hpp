#pragma once

#include <memory>

#include "plugboard/http/exchange.hpp"
#include "plugboard/runtime/instance.hpp"

namespace plugboard::inspector {

// Makes the call that `body` describes: {tool, arguments?, credentials?} or {method, params?}. The response is a stream
// of the `CallLine`s of page/calls/call.ts. Unlike the REST API's, it has the call's progress, and a reading of a
// tool's result. `next_row` is that of the traffic.
http::Response make_call(EventLoop& loop, const std::shared_ptr<runtime::Instance>& instance, wire::JsonView body,
                         std::uint64_t next_row);

}  // namespace plugboard::inspector
