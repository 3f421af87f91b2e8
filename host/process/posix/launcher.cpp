#include "plugboard/process/launcher.hpp"

#include <csignal>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/start_dir.hpp>
#include <boost/process/v2/stdio.hpp>
#include <fmt/core.h>
#include <sys/wait.h>

// From 1.86 this is in a compiled library.
#if BOOST_VERSION < 108600
#include <boost/process/v2/impl/environment.ipp>
#endif

#include <fcntl.h>
#include <sys/ioctl.h>

#include "plugboard/process/diagnosis.hpp"
#include "plugboard/process/posix/other_descriptors.hpp"
#include "plugboard/process/self.hpp"

namespace plugboard::process {
namespace {

namespace bp = boost::process::v2;
namespace fs = std::filesystem;
using boost::system::error_code;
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
  bp::process_start_dir folder;
  bp::process_environment environment;
  const Guardian* guardian;
};

// Boost's default launcher forks, which is slow from a large host. Its vfork launcher runs Asio's fork handlers in
// shared memory, which breaks the parent's signal_set, and calls exit() after a failed exec. This one does neither.
class VforkLauncher : public bp::posix::default_launcher {
 public:
  // Returns 0, or the errno of the failure. `pid` is set whenever a process was made.
  int run(const BoostPath& program, const char* const* argv, Setup& setup) {
    auto report = make_pipe();
    if (!report) return errno;
    if (const error_code error = setup.environment.on_setup(*this, program, argv)) return error.value();

    // No handler of ours may run in the child while it shares our memory.
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    pid = spawn(report->write_end.get(), program, argv, setup);
    int error = pid < 0 ? errno : 0;
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);

    report->write_end = {};
    while (::read(report->read_end.get(), &error, sizeof error) < 0 && errno == EINTR) {
    }
    return error;
  }

 private:
  [[gnu::noinline]] int spawn(int report, const BoostPath& program, const char* const* argv, Setup& setup) {
    // NOLINTNEXTLINE(bugprone-unsafe-functions): posix_spawn cannot tell the guardian of a child before it runs.
    const int child = ::vfork();
    if (child != 0) return child;
    int error = setup.stdio.on_exec_setup(*this, program, argv).value();
    if (error == 0) error = setup.folder.on_exec_setup(*this, program, argv).value();
    if (error == 0) {
      drop_inherited_state(setup.guardian);
      ::execve(program.c_str(), const_cast<char* const*>(argv), const_cast<char* const*>(env));
      error = errno;
    }
    std::ignore = ::write(report, &error, sizeof error);
    ::_exit(127);
  }
};

fs::path find_program(const Command& command, const fs::path& cwd) {
  const std::string& name = command.argv.front();
  if (name.find('/') != std::string::npos) return (cwd / name).lexically_normal();
  const auto path = command.environment.find("PATH");
  const std::array<bp::environment::key_value_pair, 1> search{fmt::format(
      "PATH={}:{}", path == command.environment.end() ? "/usr/bin:/bin" : path->second, own_folder().string())};
  const fs::path found = bp::environment::find_executable(name, search).native();
  return found.empty() ? found : fs::absolute(found);
}

}  // namespace

std::variant<Launched, LaunchError> launch(const Command& command, const Guardian* guardian) {
  if (command.argv.empty() || command.argv.front().empty()) return LaunchError{true, "the command is empty"};
  const auto failure = [&](bool not_found, std::string_view cause) {
    return LaunchError{not_found, fmt::format("cannot start \"{}\": {}", command.argv.front(), cause)};
  };
  std::error_code unknown;
  const fs::path cwd = fs::absolute(command.cwd.empty() ? "." : command.cwd, unknown);
  const fs::path program = find_program(command, cwd);
  if (program.empty()) return failure(true, explain_missing_program(command, cwd));
  if (command.check_script) {
    if (const auto fault = find_script_fault(command, program, cwd)) return failure(true, *fault);
  }

  std::array<Pipe, 3> pipes;
  for (Pipe& pipe : pipes) {
    auto made = make_pipe();
    if (!made) return failure(false, std::generic_category().message(errno));
    pipe = std::move(*made);
  }
  auto& [input, output, error] = pipes;

  std::vector<const char*> argv;
  argv.reserve(command.argv.size() + 1);
  for (const std::string& argument : command.argv) argv.push_back(argument.c_str());
  argv.push_back(nullptr);
  // Python and others find their own installation through argv[0].
  argv.front() = program.c_str();
  std::vector<std::string> variables;
  variables.reserve(command.environment.size());
  for (const auto& [name, value] : command.environment) variables.push_back(fmt::format("{}={}", name, value));

  VforkLauncher launcher;
  Setup setup{{input.read_end.get(), output.write_end.get(), (command.merges_errors ? output : error).write_end.get()},
              bp::process_start_dir(cwd.native()),
              bp::process_environment(variables),
              guardian};
  const int cause = launcher.run(program.native(), argv.data(), setup);
  if (cause == 0) {
    return Launched{launcher.pid, {std::move(input.write_end), std::move(output.read_end), std::move(error.read_end)}};
  }
  if (launcher.pid > 0) {
    if (guardian) guardian->forget(launcher.pid);
    ::waitpid(launcher.pid, nullptr, 0);
  }
  return failure(cause == ENOENT && fs::is_directory(cwd, unknown), explain_exec_error(cause, program, cwd));
}

}  // namespace plugboard::process
