#include <csignal>
#include <list>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

constexpr std::size_t kMegabyte = 1'000'000;
const std::string kScript = R"({"on": [
  {"method": "large", "reply": "${params.size|fill}"},
  {"method": "deafen", "do": [{"reply": 1}, "stop-reading"]},
  {"method": "flood", "do": [{"repeat": "${params.times}", "do": {"notify": "n", "with": {"x": "${params.size|fill}"}}}]}]})";

class Memory : public Served {
 protected:
  void serve_with(const std::string& limit, Words more = {}) {
    data.add_mock("p", kScript, {}, "acp");
    more.insert(more.end(), {"--max-memory", limit, "--stop-timeout", "0.1"});
    serve(more);
  }
  static std::string padded_call(std::size_t size) {
    return R"({"method":"echo","params":{"x":")" + std::string(size, 'x') + "\"}}";
  }
  static std::string large_call(std::size_t size) {
    return R"({"method":"large","params":{"size":)" + std::to_string(size) + "}}";
  }
  HttpClient begin_upload(std::size_t announced, std::size_t sent) {
    HttpClient client = connect();
    client.send_raw("POST /api/plugins HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + std::to_string(announced) +
                    "\r\n\r\n" + std::string(sent, ' '));
    return client;
  }
  void wait_until_in_use(std::size_t least, std::size_t most = SIZE_MAX) {
    wait_for_metric("memory_bytes", [&](std::size_t used) { return least <= used && used <= most; });
  }
  void wait_until_given_back() { wait_until_in_use(0, 200'000); }
  static void expect_refusal(const Answer& answer, const std::string& outcome) {
    EXPECT_EQ(summary(answer), "429 out_of_memory " + outcome);
    EXPECT_CONTAINS(answer.body, "--max-memory");
  }
};

TEST_F(Memory, IsTakenAsABodyArrivesAndRefusedPastTheTotalWhileSmallCallsGoOn) {
  serve_with("16MiB");
  const std::string p = start("p");
  std::list<HttpClient> announcers;
  for (int i = 0; i < 20; ++i) announcers.push_back(begin_upload(10 * kMegabyte, 1));
  HttpClient first = begin_upload(14 * kMegabyte + 2, 14 * kMegabyte);
  wait_until_in_use(14 * kMegabyte);

  expect_refusal(post(p + "/invoke", padded_call(2 * kMegabyte)), "not_started");
  EXPECT_EQ(post(p + "/invoke", large_call(10)).status, 200);
  first.send_raw("{}");
  EXPECT_EQ(first.receive().status, 400);
  wait_until_given_back();
  EXPECT_EQ(summary(begin_upload(20 * kMegabyte, 0).receive()), "413 body_too_large not_started");
}

TEST_F(Memory, ForUnreadRepliesEndsWithARefusalThatCostsNoPluginItsLife) {
  serve_with("32MiB");
  const std::string p = start("p");
  const int pid = pid_of(p);
  HttpClient unread = begin_post(p + "/invoke", large_call(20 * kMegabyte));
  unread.receive_head();

  expect_refusal(post(p + "/invoke", large_call(20 * kMegabyte)), "outcome_unknown");
  EXPECT_EQ(post(p + "/invoke", large_call(10)).status, 200);
  unread.close();
  wait_until_given_back();
  EXPECT_EQ(post(p + "/invoke", large_call(20 * kMegabyte)).status, 200);
  EXPECT_EQ(pid_of(p), pid);
}

TEST_F(Memory, ForRepliesThatAreAllHalfSentLetsEachFinishInTurn) {
  serve_with("8MiB");
  std::list<std::string> instances;
  for (int i = 0; i < 6; ++i) instances.push_back(start("p"));
  std::list<HttpClient> clients;
  for (const std::string& p : instances) clients.push_back(begin_post(p + "/invoke", large_call(5 * kMegabyte)));
  for (HttpClient& client : clients) {
    const Answer answer = client.receive();
    if (answer.status != 200) expect_refusal(answer, "outcome_unknown");
  }
  for (const std::string& p : instances) EXPECT_EQ(post(p + "/invoke", large_call(10)).status, 200);
  wait_until_given_back();
}

TEST_F(Memory, PastTheTotalIsNotLeftToAMessageThatNeverEnds) {
  data.add_mock("endless", R"({"on": [{"method": "go", "do": [{"raw": {"repeat": 9000000}}, "hang"]}]})", {}, "acp");
  serve_with("8MiB");
  expect_refusal(invoke(start("endless"), "go"), "outcome_unknown");
  wait_until_given_back();
}

TEST_F(Memory, CountsWhatPluginsHaveNotReadTogether) {
  serve_with("16MiB");
  const std::string deaf = start("p");
  const std::string other = start("p");
  invoke(deaf, "deafen");
  HttpClient queued = begin_post(deaf + "/invoke", padded_call(10 * kMegabyte));
  wait_for_metric("queued_bytes", [](std::size_t bytes) { return bytes > 9 * kMegabyte; });
  expect_refusal(post(other + "/invoke", padded_call(6 * kMegabyte)), "not_started");
  post(deaf + "/stop");
  wait_until_given_back();
}

TEST_F(Memory, CountsCallsThatWaitForARestart) {
  data.add_mock("slow", "", {}, "acp", "restart = {max = 1, delay = 600}");
  serve_with("16MiB");
  const std::string p = start("slow");
  HttpClient states = events(p);
  send_signal(pid_of(p), process::signals::kKill);
  states.line_with("restarting");
  HttpClient waiting = begin_post(p + "/invoke", padded_call(10 * kMegabyte));
  wait_for_metric("calls_waiting", 1);
  expect_refusal(post(p + "/invoke", padded_call(6 * kMegabyte)), "not_started");
  post(p + "/stop");
  wait_until_given_back();
}

TEST_F(Memory, IsNotTakenByWhatStandsBesideABodyOrByASessionsId) {
  serve_with("16MiB");
  for (const std::string opening : {"1;x=", "1\r\na\r\n0\r\nTrailer: "}) {
    HttpClient client = connect();
    client.send_raw("POST /api/plugins HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n" + opening +
                    std::string(kMegabyte, 'a'));
    EXPECT_EQ(client.receive().status, 413);
  }
  const std::string p = start("p");
  for (const std::string route : {"/prompt", "/cancel"}) {
    const Answer refused = post(p + route, R"({"text":"hi","agentSessionId":")" + std::string(5000, 's') + "\"}");
    EXPECT_EQ(summary(refused), "400 invalid_plugin_request not_started");
  }
}

class MemoryForEvents : public Memory, public ::testing::WithParamInterface<std::string> {};

TEST_P(MemoryForEvents, EndsTheStreamsThatFallBehindWithAGapAndAnErrorThatNamesIt) {
  serve_with("8MiB", {"--max-stream-bytes", "1000000000", "--stream-patience", "0.05"});
  const std::string p = start("p");
  std::list<HttpClient> stalled;
  for (int i = 0; i < 4; ++i) stalled.push_back(events(p));
  EXPECT_EQ(invoke(p, "flood", GetParam()).status, 200);
  for (HttpClient& reader : stalled) {
    const Words lines = reader.remaining_lines();
    EXPECT_EQ(text_at(lines.at(lines.size() - 2), "type"), "gap");
    EXPECT_EQ(text_at(lines.back(), "error.reason"), "out_of_memory");
    EXPECT_CONTAINS(lines.back(), "--max-memory");
  }
  wait_until_given_back();
}
INSTANTIATE_TEST_SUITE_P(Sizes, MemoryForEvents,
                         ::testing::Values(R"({"times":3000,"size":10000})", R"({"times":12,"size":3000000})"));

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// Each limit makes another allocation the one that fails.
TEST_F(Memory, ThatTheSystemRefusesEndsOneRequest) {
  serve_with("4GiB");
  int refusals = 0;
  for (std::size_t spare = 2; spare <= 80; spare += 6) {
    const std::string p = start("p");
    const std::string sizes = read_file("/proc/" + std::to_string(server->pid()) + "/statm");
    limit_process(server->pid(), Resource::address_space, std::stoull(sizes) * 4096 + spare * kMegabyte);
    for (const std::string& request : {padded_call(15 * kMegabyte), large_call(15 * kMegabyte)}) {
      const Answer answer = post(p + "/invoke", request);
      if (answer.status == 200 || answer.status == 502) continue;
      EXPECT_CONTAINS(answer.body, "--max-memory") << spare;
      ++refusals;
    }
    limit_process(server->pid(), Resource::address_space, UINT64_MAX);
    post(p + "/stop");
  }
  EXPECT_GT(refusals, 4);
  EXPECT_EQ(post(start("p") + "/invoke", large_call(15 * kMegabyte)).status, 200);
  wait_until_given_back();
}
#endif

}  // namespace
}  // namespace plugboard::test
