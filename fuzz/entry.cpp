#include <cstdint>
#include <stdexcept>

#include "plugboard/fuzz/targets.hpp"
#include "plugboard/process/environment.hpp"

namespace {

// One program serves all targets, since each link under the sanitizers is slow.
const plugboard::fuzz::Target& chosen_target() {
  for (const auto& target : plugboard::fuzz::all_targets()) {
    if (plugboard::process::variable("PLUGBOARD_FUZZ_TARGET") == target.name) return target;
  }
  throw std::invalid_argument("set PLUGBOARD_FUZZ_TARGET to the name of a folder in fuzz/corpus");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto& target = chosen_target();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
