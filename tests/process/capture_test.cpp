#include "plugboard/process/capture.hpp"

#include <csignal>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using process::Captured;

TEST(Capture, GivesBothStreamsAndSaysWhichLimitEndedIt) {
  const auto capture = [](const std::string& script, const process::CaptureOptions& options) {
    return std::get<Captured>(process::run_and_capture({{"sh", "-c", script}}, options));
  };
  const Captured whole = capture("cat; echo oops >&2; exit 4", {.input = std::string(1'000'000, 'x')});
  EXPECT_EQ(whole.output.size(), 1'000'000);
  EXPECT_EQ(whole.errors, "oops\n");
  EXPECT_EQ(whole.status.code, 4);
  EXPECT_EQ(capture("exec sleep 600", {.timeout = 10ms}).end, Captured::End::timed_out);
  const auto over_1000 = [](const Captured& so_far) { return so_far.output.size() > 1000; };
  EXPECT_EQ(capture("exec yes", {.is_too_much = over_1000}).end, Captured::End::printed_too_much);
  std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(capture("exec sleep 600", {.stop = stop.get_token()}).status.signal, SIGTERM);
}

}  // namespace
}  // namespace plugboard::test
