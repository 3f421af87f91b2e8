#include <numeric>

#include <gmock/gmock.h>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

class HttpBasics : public Served {
 protected:
  // All that the server sends for it. `rest` is more headers, the empty line and the body.
  std::string exchange(const std::string& request_line, const std::string& rest = "\r\n") {
    HttpClient client = connect();
    client.send_raw(request_line + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n" + rest);
    return client.read_to_end();
  }
};

TEST_F(HttpBasics, HeadGivesTheHeadOfAGetAndUsesUpNoEvent) {
  data.add_mock("p", R"({"on": [{"method": "tell", "notify": "news"}]})");
  const std::string p = start("p");
  const std::string head = exchange("HEAD /healthz");
  EXPECT_CONTAINS(head, "HTTP/1.1 200");
  EXPECT_TRUE(head.ends_with("Content-Length: 15\r\n\r\n")) << head;
  EXPECT_CONTAINS(exchange("HEAD /api/plugins" + p + "/stop"), "HTTP/1.1 405");

  invoke(p, "tell");
  EXPECT_CONTAINS(exchange("HEAD /api/plugins" + p + "/events"), "application/x-ndjson");
  events(p).line_with("news");
}

TEST_F(HttpBasics, EveryResponseHasADate) {
  for (const std::string line : {"GET /healthz", "GET /nowhere", "nonsense"}) {
    EXPECT_THAT(exchange(line),
                ::testing::ContainsRegex("\r\nDate: [A-Z][a-z]{2}, [0-9]{2} [A-Z][a-z]{2} [0-9]{4} [0-9:]{8} GMT\r\n"));
  }
}

TEST_F(HttpBasics, AnyQueryIsIgnored) {
  serve({"--token", "t0ken"});
  for (const std::string query : {"?", "?probe=1", "?a[]=%zz|"}) {
    EXPECT_CONTAINS(exchange("GET /healthz" + query), "HTTP/1.1 200");
    EXPECT_CONTAINS(exchange("GET /api/plugins" + query, "Authorization: Bearer t0ken\r\n\r\n"), "HTTP/1.1 200");
    EXPECT_CONTAINS(exchange("GET /metrics" + query + "/healthz"), "HTTP/1.1 401");
  }
}

TEST_F(HttpBasics, AnUnknownTransferCodingGets501AndItsBodyIsNoRequest) {
  for (const std::string coding : {"gzip", "gzip, chunked", "identity", "gzip\r\nContent-Length: 3"}) {
    HttpClient client = connect();
    client.send_raw("POST /api/plugins HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: " + coding +
                    "\r\n\r\nGET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    EXPECT_EQ(summary(client.receive()), "501 unsupported_transfer_coding not_started") << coding;
    EXPECT_EQ(client.read_to_end(), "");
  }
}

TEST_F(HttpBasics, NoBodyIsReadWithoutTheToken) {
  serve({"--token", "t0ken"});
  for (const std::string line : {"POST /api/plugins", "GET /healthz"}) {
    for (const std::string body : {"Content-Length: 31000000", "Transfer-Encoding: chunked"})
      EXPECT_TRUE(exchange(line, "Expect: 100-continue\r\n" + body + "\r\n\r\n").starts_with("HTTP/1.1 401")) << line;
  }
}

using Fairness = Served;

TEST_F(Fairness, ClientsThatHaveGoneFreeTheirConnectionsAndOneThatOnlyStoppedSendingIsAnswered) {
  data.add_mock("p", R"({"on": [{"method": "wait", "do": [{"wait": {"state.go": true}}, {"reply": "done"}]},
                                {"method": "go", "set": {"go": true}}]})");
  serve({"--call-timeout", "600"});
  const std::string p = start("p");
  HttpClient patient = begin_post(p + "/invoke", R"({"method":"wait"})");
  patient.stop_sending();
  for (int i = 0; i < 20; ++i) begin_post(p + "/invoke", R"({"method":"wait"})").close();
  wait_for_metric("calls_in_flight", [](std::size_t count) { return count == 21; });
  wait_for_metric("connections", [](std::size_t count) { return count == 2; });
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
