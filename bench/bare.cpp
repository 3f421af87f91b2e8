// The least that any host must do: blocking pipes, and no look at what comes back.
#include <benchmark/benchmark.h>

#include "plugboard/process/self.hpp"
#include "plugboard/wire/framing.hpp"
#include "posix/bare_child.hpp"
#include "samples.hpp"

namespace plugboard::bench {
namespace {

using benchmark::State;

std::string small_frame() {
  return encode_frame(wire::Framing::typed_frames, wire::MessageKind::request, echo_request(small_params()));
}

void bare_pipe(State& state) {
  const std::string request = small_frame();
  BareChild echo({process::own_folder() / "bench-echo"});
  for ([[maybe_unused]] auto round : state) {
    echo.write(request);
    echo.read();
  }
  state.SetItemsProcessed(state.iterations());
}

void bare_spawn(State& state) {
  const std::string program = process::own_folder() / "bench-echo";
  const std::string request = small_frame();
  for ([[maybe_unused]] auto round : state) {
    {
      BareChild echo({program});
      echo.write(request);
      echo.read();
      state.PauseTiming();
    }
    state.ResumeTiming();
  }
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK(bare_pipe)->UseRealTime();
BENCHMARK(bare_spawn)->UseRealTime();

}  // namespace
}  // namespace plugboard::bench
