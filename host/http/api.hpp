#pragma once

#include <functional>
#include <string>

#include "plugboard/http/router.hpp"
#include "plugboard/runtime/host.hpp"

namespace plugboard::http {

// Adds the routes of the REST API, each behind `prefix`, which has no braces. The host must outlive the router.
// `count_connections` is for /metrics.
void mount_api(Router& router, runtime::Host& host, const std::string& prefix = "",
               std::function<std::size_t()> count_connections = {});

}  // namespace plugboard::http
