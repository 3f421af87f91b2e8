// The least that any host must do, in plain C calls: blocking pipes, and no look at what comes back.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../samples.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/wire/framing.hpp"

namespace plugboard::bench {
namespace {

using benchmark::State;

struct Echo {
  int pid = -1;
  int input = -1;
  int output = -1;
};

Echo spawn(std::string& program) {
  int down[2];
  int up[2];
  if (::pipe2(down, O_CLOEXEC) != 0 || ::pipe2(up, O_CLOEXEC) != 0) return {};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, down[0], STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, up[1], STDOUT_FILENO);
  char* const argv[] = {program.data(), nullptr};
  Echo echo{-1, down[1], up[0]};
  ::posix_spawn(&echo.pid, argv[0], &actions, nullptr, argv, environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(down[0]);
  ::close(up[1]);
  return echo;
}

bool round_trip(const Echo& echo, const std::string& request) {
  char reply[4096];
  return ::write(echo.input, request.data(), request.size()) > 0 && ::read(echo.output, reply, sizeof reply) > 0;
}

void stop(const Echo& echo) {
  ::close(echo.input);
  ::close(echo.output);
  ::waitpid(echo.pid, nullptr, 0);
}

std::string small_frame() {
  return encode_frame(wire::Framing::typed_frames, wire::MessageKind::request, echo_request(small_params()));
}

void bare_pipe(State& state) {
  std::string program = process::own_folder() / "bench-echo";
  const std::string request = small_frame();
  const Echo echo = spawn(program);
  for ([[maybe_unused]] auto round : state) {
    if (!round_trip(echo, request)) return state.SkipWithError("no reply");
  }
  stop(echo);
  state.SetItemsProcessed(state.iterations());
}

void bare_spawn(State& state) {
  std::string program = process::own_folder() / "bench-echo";
  const std::string request = small_frame();
  for ([[maybe_unused]] auto round : state) {
    const Echo echo = spawn(program);
    if (!round_trip(echo, request)) return state.SkipWithError("no reply");
    state.PauseTiming();
    stop(echo);
    state.ResumeTiming();
  }
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK(bare_pipe)->UseRealTime();
BENCHMARK(bare_spawn)->UseRealTime();

}  // namespace
}  // namespace plugboard::bench
