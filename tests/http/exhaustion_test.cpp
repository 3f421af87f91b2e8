#include "support/served.hpp"

namespace plugboard::test {
namespace {

class Exhaustion : public Served {
 protected:
  void limit(Resource resource, std::uint64_t most) { limit_process(server->pid(), resource, most); }
  [[nodiscard]] std::uint64_t descriptors() const {
    return std::distance(std::filesystem::directory_iterator("/proc/" + std::to_string(server->pid()) + "/fd"), {});
  }
};

// Each limit runs out at another step of a start.
TEST_F(Exhaustion, OfDescriptorsFailsOnlyTheStartThatNeedsThem) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "UBSan needs descriptors of its own to check a virtual call";
#endif
  data.add_mock("p");
  HttpClient client = connect();
  const auto ask = [&](const std::string& path, const std::string& body) {
    client.send("POST", "/api/plugins" + path, body);
    return client.receive();
  };
  const std::string start = R"({"id":"p"})";
  const std::string invoke = "/" + text_at(ask("", start).body, "instanceId") + "/invoke";
  const std::uint64_t before = descriptors();
  int refusals = 0;
  for (std::uint64_t most = 3;; ++most, ++refusals) {
    limit(Resource::descriptors, most);
    const Answer started = ask("", start);
    if (started.status == 200) break;
    ASSERT_TRUE(contains(started.body, "Too many open files")) << started.body;
    ASSERT_EQ(descriptors(), before);
    ASSERT_EQ(ask(invoke, R"({"method":"echo"})").status, 200);
  }
  EXPECT_GT(refusals, 6);
  limit(Resource::descriptors, 1024);
}

TEST_F(Exhaustion, OfRoomForAFileFailsOnlyThatWriteAndKeepsWhatWasStored) {
  data.add_mock("p", R"({"tools": [{"name": "keep", "do": [
    {"call": "storage/set", "with": {"key": "k", "value": "${params.size|fill}"}}, {"reply": "${answer}"}]}]})",
                {}, "executa");
  const std::string p = start("p");
  limit(Resource::file_size, 4096);
  EXPECT_EQ(at(call(p, "keep", R"({"size":3})").body, "result.data.error"), "");
  EXPECT_CONTAINS(at(call(p, "keep", R"({"size":10000})").body, "result.data.error"), "File too large");
  EXPECT_CONTAINS(call(p, "recall", R"({"key":"k"})").body, R"("xxx")");
}

TEST_F(Exhaustion, ByAFloodOfNotificationsEndsOnlyTheStreamThatFallsBehind) {
  data.add_mock("p", R"({"on": [{"method": "flood", "do": [
    {"repeat": "${params.times}", "do": {"notify": "tick", "with": {"text": "${params.size|fill}"}}}, {"reply": "done"}]}]})");
  serve({"--max-stream-bytes", "1000000", "--stream-patience", "0.1"});
  const std::string p = start("p");
  const std::string other = start("p");
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  const std::string flood = R"({"method":"flood","params":{"times":300,"size":100000}})";
#else
  const std::string flood = R"({"method":"flood","params":{"times":3000,"size":100000}})";
  limit(Resource::address_space, 200 << 20);
#endif
  HttpClient deaf = events(p);
  HttpClient flooding = begin_post(p + "/invoke", flood);
  EXPECT_EQ(invoke(other, "echo").status, 200);
  EXPECT_EQ(text_at(flooding.receive().body, "result"), "done");
  EXPECT_CONTAINS(deaf.remaining_lines().back(), "stream_overflow");
}

}  // namespace
}  // namespace plugboard::test
