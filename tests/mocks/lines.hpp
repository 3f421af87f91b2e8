#pragma once

#include <string>

#include "plugboard/wire/envelope.hpp"

// Messages as the lines that a mock reads and writes.
namespace plugboard::test {

inline std::string request_line(int id, const std::string& method, const std::string& params = "{}") {
  return wire::encode_request(std::to_string(id), method, params) + "\n";
}

inline std::string result_line(int id, const std::string& result) {
  return wire::encode_result(std::to_string(id), result) + "\n";
}

}  // namespace plugboard::test
