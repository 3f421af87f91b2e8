#pragma once

#include <memory>

#include "plugboard/http/exchange.hpp"
#include "plugboard/runtime/instance.hpp"

namespace plugboard::inspector {

// Makes the call that `body` describes, {tool, arguments, credentials?} or {method, params?}, and answers with the
// `CallReply` of page/api.ts. Unlike the REST API it reads a tool's result, and in every dialect it gives up the call
// when its client leaves.
void make_call(const std::shared_ptr<runtime::Instance>& instance, wire::JsonView body,
               const std::shared_ptr<http::Responder>& responder);

}  // namespace plugboard::inspector
