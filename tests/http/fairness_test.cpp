#include <numeric>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

using Fairness = Served;

TEST_F(Fairness, ClientsThatHaveGoneFreeTheirConnectionsAndOneThatOnlyStoppedSendingIsAnswered) {
  data.add_mock("p", R"({"on": [{"method": "wait", "do": [{"wait": {"state.go": true}}, {"reply": "done"}]},
                                {"method": "go", "set": {"go": true}}]})");
  serve({"--call-timeout", "600"});
  const std::string p = start("p");
  HttpClient patient = begin_post(p + "/invoke", R"({"method":"wait"})");
  patient.stop_sending();
  for (int i = 0; i < 20; ++i) begin_post(p + "/invoke", R"({"method":"wait"})").close();
  wait_for_metric("calls_in_flight", 21);
  wait_for_metric("connections", 2);
  invoke(p, "go");
  EXPECT_EQ(text_at(patient.receive().body, "result"), "done");
}

TEST(Reader, ThatSharesTheLoopTakesLessAtATimeOfWhatIsCostly) {
  const auto loop = process::make_event_loop();
  auto pipe = process::make_pipe();
  std::vector<std::size_t> reads;
  const auto work_for_a_microsecond_on_each = [&](std::string_view bytes) {
    reads.push_back(bytes.size());
    for (const auto done = Clock::now() + bytes.size() * 1us; Clock::now() < done;) {
    }
  };
  bool ended = false;
  process::Reader reader(*loop, std::move(pipe->read_end), work_for_a_microsecond_on_each, [&] { ended = true; });
  reader.share_the_loop();
  process::Writer writer(*loop, std::move(pipe->write_end), nullptr);
  writer.push(std::string(100'000, '\n'));
  writer.finish();
  ASSERT_TRUE(process::run_until(*loop, [&] { return ended; }, kPatience));
  EXPECT_EQ(std::accumulate(reads.begin(), reads.end(), std::size_t{0}), 100'000);
  EXPECT_EQ(*std::max_element(reads.begin() + 1, reads.end()), 512);
}

}  // namespace
}  // namespace plugboard::test
