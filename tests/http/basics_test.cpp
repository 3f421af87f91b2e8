#include <regex>

#include <gmock/gmock.h>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

class HttpBasics : public Served {
 protected:
  // All that the server sends for it. `rest` is more headers, the empty line and the body.
  std::string exchange_raw(const std::string& request_line, const std::string& rest = "\r\n") {
    HttpClient client = connect();
    client.send_raw(request_line + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n" + rest);
    return client.read_to_end();
  }
};

TEST_F(HttpBasics, HeadGivesTheHeadOfAGetAndUsesUpNoEvent) {
  data.add_mock("p", R"({"on": [{"method": "tell", "notify": "news"}]})");
  const std::string p = start("p");
  const std::string head = exchange_raw("HEAD /healthz");
  EXPECT_CONTAINS(head, "HTTP/1.1 200");
  EXPECT_TRUE(head.ends_with("Content-Length: 15\r\n\r\n")) << head;
  EXPECT_CONTAINS(exchange_raw("HEAD /api/plugins" + p + "/stop"), "HTTP/1.1 405");

  invoke(p, "tell");
  EXPECT_CONTAINS(exchange_raw("HEAD /api/plugins" + p + "/events"), "application/x-ndjson");
  events(p).line_with("news");
}

TEST_F(HttpBasics, EveryResponseHasADate) {
  for (const std::string line : {"GET /healthz", "GET /nowhere", "nonsense"}) {
    const std::regex date("\r\nDate: [A-Z][a-z]{2}, [0-9]{2} [A-Z][a-z]{2} [0-9]{4} [0-9:]{8} GMT\r\n");
    EXPECT_TRUE(std::regex_search(exchange_raw(line), date)) << line;
  }
}

TEST_F(HttpBasics, AnyQueryIsIgnored) {
  serve({"--token", "t0ken"});
  for (const std::string query : {"?", "?probe=1", "?a[]=%zz|"}) {
    EXPECT_CONTAINS(exchange_raw("GET /healthz" + query), "HTTP/1.1 200");
    EXPECT_CONTAINS(exchange_raw("GET /api/plugins" + query, "Authorization: Bearer t0ken\r\n\r\n"), "HTTP/1.1 200");
    EXPECT_CONTAINS(exchange_raw("GET /metrics" + query + "/healthz"), "HTTP/1.1 401");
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
      EXPECT_TRUE(exchange_raw(line, "Expect: 100-continue\r\n" + body + "\r\n\r\n").starts_with("HTTP/1.1 401"))
          << line;
  }
}

}  // namespace
}  // namespace plugboard::test
