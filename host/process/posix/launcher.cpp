#include "plugboard/process/launcher.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/start_dir.hpp>
#include <boost/process/v2/stdio.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include "plugboard/process/diagnosis.hpp"
#include "plugboard/process/posix/descriptor_gap.hpp"
#include "plugboard/process/posix/exec_faults.hpp"
#include "plugboard/process/posix/other_descriptors.hpp"
#include "plugboard/process/search_path.hpp"
#include "plugboard/process/self.hpp"

namespace plugboard::process {
namespace {

namespace bp = boost::process::v2;
namespace fs = std::filesystem;
using BoostPath = bp::filesystem::path;

// So that it can neither stop us through the terminal nor be stopped. A session of its own would do that too, but Linux
// schedules each session as a group, which makes every round trip slower.
void give_up_terminal() {
  const int terminal = ::open("/dev/tty", O_RDONLY | O_NOCTTY | O_NONBLOCK);
  if (terminal < 0) return;
  ::ioctl(terminal, TIOCNOTTY);
  ::close(terminal);
}

// Undoes what a child would otherwise inherit from a host.
void drop_inherited_state(const Guardian* guardian) {
  if (guardian) {
    ::setpgid(0, 0);
    give_up_terminal();
    guardian->watch(::getpid());
  }
  close_on_exec_from(STDERR_FILENO + 1);
  restore_descriptor_limit();
  struct sigaction by_default{};
  by_default.sa_handler = SIG_DFL;
  for (int signal = 1; signal < NSIG; ++signal) ::sigaction(signal, &by_default, nullptr);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

struct Setup {
  bp::process_stdio stdio;
  int last_descriptor;  // Of those in `stdio`.
  bp::process_start_dir folder;
  const char* const* environment;
  const Guardian* guardian;
};

// Boost's default launcher forks, which is slow from a large host. Its vfork launcher runs Asio's fork handlers in
// shared memory, which breaks the parent's signal_set, and calls exit() after a failed exec. This one does neither.
class VforkLauncher : public bp::posix::default_launcher {
 public:
  VforkLauncher(BoostPath program, const char* const* argv, Setup& setup)
      : program_(std::move(program)), argv_(argv), setup_(setup) {}

  // Returns 0, or the errno of the failure. `pid` is set whenever a process was made.
  int run() {
    // An emulator's vfork is a fork, whose child can report a failure only through a pipe.
    static std::atomic<bool> shares_memory = false;
    std::optional<Pipe> report = shares_memory ? Pipe() : make_pipe();
    if (!report) return errno;
    report_ = report->write_end.get();

    // No handler of ours may run in the child while it shares our memory.
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    if (shares_memory && should_leave_out_descriptors()) {
      pid = spawn_without_descriptors();
    } else {
      pid = spawn();
    }
    int error = pid < 0 ? errno : 0;
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);

    if (child_error_ >= 0) {
      shares_memory = true;
      return child_error_;
    }
    report->write_end = {};
    while (error == 0 && ::read(report->read_end.get(), &error, sizeof error) < 0 && errno == EINTR) {
    }
    return error;
  }

 private:
  [[gnu::noinline]] int spawn() {
    // NOLINTNEXTLINE(bugprone-unsafe-functions): posix_spawn cannot tell the guardian of a child before it runs.
    const int child = ::vfork();
    if (child == 0) become_child(0);
    return child;
  }

  [[gnu::noinline]] int spawn_without_descriptors() {
    // As with vfork, the child borrows a part of our stack while we wait. AddressSanitizer knows of no other stack.
    alignas(std::max_align_t) std::array<std::byte, 64 * 1024> stack;
    const auto start = [](void* launcher) -> int {
      auto& self = *static_cast<VforkLauncher*>(launcher);
      self.become_child(unshare_descriptors_up_to(self.setup_.last_descriptor));
    };
    const int child = ::clone(start, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, this);
#ifdef __SANITIZE_ADDRESS__
    // The child's functions never return, so the sanitizer's marks for them are still there.
    ASAN_UNPOISON_MEMORY_REGION(stack.data(), stack.size());
#endif
    return child;
  }

  [[noreturn]] void become_child(int error) {
    child_error_ = 0;
    if (error == 0) error = setup_.stdio.on_exec_setup(*this, program_, argv_).value();
    if (error == 0) error = setup_.folder.on_exec_setup(*this, program_, argv_).value();
    if (error == 0) {
      drop_inherited_state(setup_.guardian);
      ::execve(program_.c_str(), const_cast<char* const*>(argv_), const_cast<char* const*>(setup_.environment));
      error = errno;
    }
    child_error_ = error;
    std::ignore = ::write(report_, &error, sizeof error);
    ::_exit(127);
  }

  BoostPath program_;
  const char* const* argv_;
  Setup& setup_;
  int report_ = -1;
  volatile int child_error_ = -1;  // The child sets it, so it stays negative unless that shares our memory.
};

// Ends with a null.
std::vector<const char*> for_exec(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](const std::string& text) { return text.c_str(); });
  return pointers;
}

fs::path find_program(const Command& command, const fs::path& cwd) {
  const std::string& name = command.argv.front();
  if (name.find('/') != std::string::npos) return (cwd / name).lexically_normal();
  static const std::string own = own_folder();
  const std::string folders = search_path(command.environment) + ':' + own + ':';
  for (std::size_t start = 0; start < folders.size();) {
    const std::size_t end = folders.find(':', start);
    const std::string file = end == start ? name : folders.substr(start, end - start).append("/").append(name);
    start = end + 1;
    struct stat found{};
    if (::stat(file.c_str(), &found) == 0 && S_ISREG(found.st_mode) && ::access(file.c_str(), X_OK) == 0)
      return fs::absolute(file);
  }
  return {};
}

}  // namespace

std::variant<Launched, LaunchError> launch(const Command& command, const Guardian* guardian) {
  if (command.argv.empty() || command.argv.front().empty())
    return LaunchError{.not_found = true, .message = "the command is empty"};
  const auto failure = [&](bool not_found, std::string_view cause) {
    return LaunchError{not_found, fmt::format("cannot start \"{}\": {}", command.argv.front(), cause)};
  };
  std::error_code unknown;
  const fs::path cwd = fs::absolute(command.cwd.empty() ? "." : command.cwd, unknown);
  const fs::path program = find_program(command, cwd);
  if (program.empty()) return failure(/*not_found=*/true, explain_missing_program(command, cwd));
  if (command.check_script) {
    if (const auto fault = find_script_fault(command, program, cwd)) return failure(/*not_found=*/true, *fault);
  }

  std::array<Pipe, 3> pipes;
  for (Pipe& pipe : pipes) {
    auto made = make_pipe();
    if (!made) return failure(/*not_found=*/false, std::generic_category().message(errno));
    pipe = std::move(*made);
  }
  auto& [input, output, error] = pipes;

  std::vector<const char*> argv = for_exec(command.argv);
  // Python and others find their own installation through argv[0].
  argv.front() = program.c_str();
  std::vector<std::string> variables;
  variables.reserve(command.environment.size());
  for (const auto& [name, value] : command.environment) {
    std::string& variable = variables.emplace_back();
    variable.reserve(name.size() + 1 + value.size());
    variable.append(name).append("=").append(value);
  }
  const std::vector<const char*> environment = for_exec(variables);

  const Pipe& for_stderr = command.merges_errors ? output : error;
  Setup setup{{input.read_end.get(), output.write_end.get(), for_stderr.write_end.get()},
              std::max({input.read_end.get(), output.write_end.get(), error.write_end.get()}),
              bp::process_start_dir(cwd.native()),
              environment.data(),
              guardian};
  VforkLauncher launcher(program.native(), argv.data(), setup);
  const int cause = launcher.run();
  if (cause == 0) {
    return Launched{launcher.pid,
                    {out_of_gap(std::move(input.write_end)), out_of_gap(std::move(output.read_end)),
                     out_of_gap(std::move(error.read_end))}};
  }
  if (launcher.pid > 0) {
    if (guardian) guardian->forget(launcher.pid);
    ::waitpid(launcher.pid, nullptr, 0);
  }
  return failure(cause == ENOENT && fs::is_directory(cwd, unknown), explain_exec_error(cause, program, cwd));
}

}  // namespace plugboard::process
