#include "bare_child.hpp"

#include <stdexcept>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace plugboard::bench {

BareChild::BareChild(std::vector<std::string> command) {
  int down[2];
  int up[2];
  if (::pipe2(down, O_CLOEXEC) != 0 || ::pipe2(up, O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, down[0], STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, up[1], STDOUT_FILENO);
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  const int error = ::posix_spawnp(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(down[0]);
  ::close(up[1]);
  if (error != 0) throw std::runtime_error("cannot start " + command.front());
  input_ = down[1];
  output_ = up[0];
}

BareChild::~BareChild() {
  ::close(input_);
  ::close(output_);
  ::waitpid(pid_, nullptr, 0);
}

void BareChild::write(std::string_view bytes) const {
  if (::write(input_, bytes.data(), bytes.size()) != std::ssize(bytes)) throw std::runtime_error("the child has gone");
}

std::string_view BareChild::read() {
  const ssize_t count = ::read(output_, buffer_, sizeof buffer_);
  if (count <= 0) throw std::runtime_error("the child has gone");
  return {buffer_, static_cast<std::size_t>(count)};
}

}  // namespace plugboard::bench
