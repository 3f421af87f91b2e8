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

}  // namespace
}  // namespace plugboard::test
