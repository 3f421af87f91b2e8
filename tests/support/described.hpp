#pragma once

#include <string>

#include "support/http_client.hpp"

namespace plugboard::test {

// Fails the test if a JSON answer of the REST API is not as host/http/openapi/openapi.json describes it.
void expect_as_described(const std::string& method, const std::string& target, const Answer& answer);

}  // namespace plugboard::test
