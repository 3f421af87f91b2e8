#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plugboard::bench {

// A child process on two blocking pipes, in plain C calls. It must exit at the end of its stdin.
class BareChild {
 public:
  explicit BareChild(std::vector<std::string> command);
  BareChild(const BareChild&) = delete;
  BareChild& operator=(const BareChild&) = delete;
  ~BareChild();

  // Both throw if the child has gone.
  void write(std::string_view bytes) const;
  // Valid until the next read.
  std::string_view read();

 private:
  int pid_ = -1;
  int input_ = -1;
  int output_ = -1;
  char buffer_[64 * 1024];
};

}  // namespace plugboard::bench
