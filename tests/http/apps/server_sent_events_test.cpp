#include "plugboard/http/streams.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

const Headers kAsEvents{{"Accept", "text/event-stream"}};

struct SentEvent {
  std::string id;
  std::string data;
};

SentEvent next_event(HttpClient& stream) {
  const std::string id = stream.line_with("id: ");
  const std::string line = stream.next_line().value();
  EXPECT_TRUE(line.starts_with("data: ")) << line;
  EXPECT_EQ(stream.next_line(), "");
  return {id.substr(4), line.substr(6)};
}

class ServerSentEvents : public Served {
 protected:
  void SetUp() override {
    data.add_mock("p", R"({"on": [{"method": "tell", "notify": "news", "with": "${params}"},
                                  {"method": "flood", "repeat": 100, "do": {"notify": "news", "with": {"text": "${params.size|fill}"}}}]})");
  }
  void tell(int number) { invoke("/p", "tell", R"({"n":)" + std::to_string(number) + "}"); }
  HttpClient resume(const std::string& id) {
    return begin_get("/p/events", {{"Last-Event-ID", id}, *kAsEvents.begin()});
  }
};

TEST(Query, SurvivesCharactersThatClientsLeaveUnescaped) {
  const http::Request request{"GET", "/a?odd=a|b[1]&&cut=100%&flag&aft%65r=2&text=x+y%26%C3%A9=&after=3"};
  const std::pair<std::string, std::string> values[] = {
      {"odd", "a|b[1]"}, {"cut", "100%"}, {"flag", ""}, {"after", "2"}, {"text", "x y&é="}};
  for (const auto& [key, value] : values) EXPECT_EQ(request.query(key), value);
  EXPECT_EQ(request.query("a"), std::nullopt);
}

TEST(StreamFormat, FollowsAccept) {
  const auto is_events = [](const std::string& accept) {
    return http::stream_format_for({"GET", "/", {{"accept", accept}}}) == http::StreamFormat::server_sent_events;
  };
  for (const std::string accept : {"text/event-stream", "application/json, Text/Event-Stream ;charset=utf-8",
                                   "application/x-ndjson;q=0.5,text/event-stream"})
    EXPECT_TRUE(is_events(accept)) << accept;
  for (const std::string accept :
       {"", "*/*", "text/*", "text/event-stream;q=0", "application/x-ndjson, text/event-stream;q=0.9"})
    EXPECT_FALSE(is_events(accept)) << accept;
}

TEST_F(ServerSentEvents, APromptHasAnEventForEachLine) {
  const std::string p = start("p");
  const std::string session = new_session(p);
  const Words lines = prompt(p, session, "hi").remaining_lines();
  const Answer answer = post(p + "/prompt", R"({"agentSessionId":")" + session + R"(","text":"hi"})", kAsEvents);
  EXPECT_EQ(answer.headers.at("Content-Type"), "text/event-stream");
  std::string expected;
  for (std::size_t i = 0; i < lines.size(); ++i)
    expected += "id: " + std::to_string(i + 1) + "\ndata: " + lines[i] + "\n\n";
  EXPECT_EQ(answer.body, expected);
}

TEST_F(ServerSentEvents, ASilentStreamGetsComments) {
  serve({"--keep-alive", "0.01"});
  start("p");
  HttpClient plain = events("/p");
  HttpClient stream = begin_get("/p/events", kAsEvents);
  next_event(stream);
  for (const std::string line : {":", "", ":", ""}) EXPECT_EQ(stream.next_line(), line);
  tell(1);
  EXPECT_EQ(at(next_event(stream).data, "params.n"), "1");
  plain.next_line();
  EXPECT_EQ(at(*plain.next_line(), "params.n"), "1");
}

TEST_F(ServerSentEvents, AReaderThatComesBackGetsJustWhatItHasMissed) {
  start("p");
  HttpClient lost = begin_get("/p/events", kAsEvents);
  HttpClient other = events("/p");
  next_event(lost);
  for (const int number : {1, 2}) tell(number);
  const SentEvent last = next_event(lost);
  next_event(lost);
  lost.close();
  reload("p");
  tell(3);
  other.line_with(R"("n":3)");
  other.close();

  HttpClient back = resume(last.id);
  const SentEvent state = next_event(back);
  EXPECT_EQ(state.id, last.id);
  EXPECT_EQ(text_at(state.data, "status"), "running");
  tell(4);
  std::uint64_t id = std::stoull(last.id);
  for (const std::string number : {"2", "3", "4"}) {
    const SentEvent event = next_event(back);
    EXPECT_EQ(at(event.data, "params.n"), number);
    EXPECT_LT(id, std::stoull(event.id));
    id = std::stoull(event.id);
  }

  HttpClient newcomer = events("/p");
  newcomer.next_line();
  tell(5);
  EXPECT_EQ(at(*newcomer.next_line(), "params.n"), "5");
}

TEST_F(ServerSentEvents, WhatIsNoLongerKeptIsAGap) {
  start("p");
  HttpClient first = begin_get("/p/events", kAsEvents);
  const std::string start_id = next_event(first).id;
  invoke("/p", "flood", R"({"size":"2000"})");
  for (int i = 0; i < 100; ++i) next_event(first);

  HttpClient back = resume(start_id);
  next_event(back);
  const int dropped = std::stoi(at(next_event(back).data, "dropped"));
  EXPECT_GT(dropped, 60);
  EXPECT_LT(dropped, 80);
  SentEvent last;
  for (int i = dropped; i < 100; ++i) last = next_event(back);
  EXPECT_EQ(std::stoull(last.id), std::stoull(start_id) + 100);
}

TEST_F(ServerSentEvents, AnIdOfAnEarlierInstanceHidesNothing) {
  start("p");
  HttpClient first = begin_get("/p/events", kAsEvents);
  next_event(first);
  for (const int number : {1, 2}) tell(number);
  const std::string old_id = next_event(first).id;
  post("/p/stop");
  start("p");
  tell(3);
  HttpClient back = resume(old_id);
  next_event(back);
  EXPECT_EQ(at(next_event(back).data, "params.n"), "3");
  EXPECT_CONTAINS(get("/p/events", {{"Last-Event-ID", "x"}}).body, "Last-Event-ID must be a whole number");
}

}  // namespace
}  // namespace plugboard::test
