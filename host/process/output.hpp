#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

// What a program prints. Unlike stdio, these wait for a non-blocking stream, and keep nothing in a buffer.
namespace plugboard::process {

class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// To stdout. Throws OutputError if it cannot all be written.
void print(std::string_view text);
// To stderr, whose failure there is nowhere to report.
void print_aside(std::string_view text);

}  // namespace plugboard::process
