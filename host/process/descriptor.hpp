#pragma once

#include <optional>
#include <string_view>
#include <utility>

namespace plugboard::process {

// An open file descriptor, or a handle on Windows, closed with its owner.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// Blocks until all is written, even if the descriptor does not. On failure, errno says why.
bool write_all(int fd, std::string_view bytes);

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

// Both ends close on exec. On failure, errno says why.
std::optional<Pipe> make_pipe();

}  // namespace plugboard::process
