#include "plugboard/process/self.hpp"

#include <csignal>
#include <cstdio>
#include <fstream>
#include <optional>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "plugboard/process/environment.hpp"
#include "plugboard/process/system_name.hpp"

namespace plugboard::process {
namespace {

std::optional<rlimit> original_descriptor_limit;

void replace_handler(int signal, void (*from)(int), void (*to)(int)) {
  struct sigaction current{};
  ::sigaction(signal, nullptr, &current);
  if (current.sa_handler == from) std::signal(signal, to);
}

}  // namespace

void prepare_for_children() {
  replace_handler(SIGPIPE, SIG_DFL, SIG_IGN);
  replace_handler(SIGXFSZ, SIG_DFL, SIG_IGN);  // So that a write past `ulimit -f` only fails.
  replace_handler(SIGCHLD, SIG_IGN, SIG_DFL);
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);  // Takes the lowest free number, which is `fd`.
  }
}

void raise_descriptor_limit() {
  rlimit limit{};
  if (original_descriptor_limit || ::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  original_descriptor_limit = limit;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void restore_descriptor_limit() {
  if (original_descriptor_limit) ::setrlimit(RLIMIT_NOFILE, &*original_descriptor_limit);
}

std::string_view system_name() { return "linux"; }

int own_pid() { return ::getpid(); }

std::filesystem::path own_folder() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
}

Descriptor duplicate(StandardStream stream) {
  return Descriptor(::fcntl(static_cast<int>(stream), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

ProtocolStreams take_protocol_streams() {
  prepare_for_children();
  ProtocolStreams streams{duplicate(StandardStream::input), duplicate(StandardStream::output)};
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  ::dup2(nothing.get(), STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  return streams;
}

void give_back(const ProtocolStreams& streams) {
  std::fflush(stdout);
  ::dup2(streams.input.get(), STDIN_FILENO);
  ::dup2(streams.output.get(), STDOUT_FILENO);
}

std::vector<std::string> own_command() {
  std::vector<std::string> words;
  std::ifstream file("/proc/self/cmdline");
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  // This name holds even after the program's file has been rebuilt.
  words.at(0) = "/proc/" + std::to_string(::getpid()) + "/exe";
  return words;
}

bool is_terminal(StandardStream stream) { return ::isatty(static_cast<int>(stream)) == 1; }

std::size_t terminal_columns(StandardStream stream) {
  winsize size{};
  ::ioctl(static_cast<int>(stream), TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : 80;
}

bool wants_colour(StandardStream stream) {
  return is_terminal(stream) && !variable("NO_COLOR") && variable("TERM") != "dumb";
}

}  // namespace plugboard::process
