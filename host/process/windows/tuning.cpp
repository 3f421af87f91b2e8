#include "plugboard/process/burst_tuner.hpp"
#include "plugboard/process/coarse_clock.hpp"
#include "plugboard/process/time_slice.hpp"

// What makes the host quicker on Linux, and has no counterpart here.
namespace plugboard::process {

BurstTuner::BurstTuner(EventLoop& loop) : timer_(loop) {}
BurstTuner::~BurstTuner() = default;

void set_time_slice(Duration /*slice*/) {}

Clock::time_point end_of_wait(Duration length) { return Clock::now() + length; }

}  // namespace plugboard::process
