#include <gtest/gtest.h>

#include "wire/decode.hpp"

namespace plugboard::wire {
namespace {

using namespace std::string_literals;
using Log = std::vector<std::string>;

constexpr std::size_t kLimit = 8 * 1024 * 1024;

Log frames(const std::string& bytes) { return decode(Framing::typed_frames, {bytes}, kLimit); }

TEST(TypedFrames, MatchTheGoldenBytes) {
  EXPECT_EQ(encode_frame(Framing::typed_frames, MessageKind::notification, encode_notification("$/exit", "")),
            "\x00\x00\x00\x23\x03"s + R"({"jsonrpc":"2.0","method":"$/exit"})");
  EXPECT_EQ(encode_frame(Framing::typed_frames, MessageKind::request, encode_request("\"h:3\"", "ping", "")),
            "\x00\x00\x00\x2c\x01"s + R"({"jsonrpc":"2.0","id":"h:3","method":"ping"})");
}

TEST(TypedFrames, JudgeTheLengthFromItsFourBytes) {
  EXPECT_EQ(frames("\x00\x00\x00\x00"s), Log{"!framing/length-positive"});
  EXPECT_EQ(frames("\xff\xff\xff\xff"s), Log{"!framing/length-positive"});
  EXPECT_EQ(frames("\x00\x80\x00\x01"s), Log{"!framing/size-limit"});
  EXPECT_EQ(frames("\x7f\xff\xff\xff"s), Log{"!framing/size-limit"});
  EXPECT_EQ(frames("\x9a\x00\x00\x00"s), Log{"!framing/length-big-endian"});
}

TEST(TypedFrames, AcceptTheLimitItself) {
  const std::string payload(kLimit, 'x');
  EXPECT_TRUE(frames("\x00\x80\x00\x00\x02"s + payload) == Log{"2:" + payload});
}

TEST(TypedFrames, RefuseOtherTypesAndNeverResynchronise) {
  const std::string good = "\x00\x00\x00\x01\x03x"s;
  for (const char type : {'\0', '\4', '\xff'}) {
    EXPECT_EQ(frames((good + "\x00\x00\x00\x01"s + type).append("x").append(good)),
              (Log{"3:x", "!framing/type-known"}));
  }
}

TEST(TypedFrames, MayEndOnlyBetweenFrames) {
  EXPECT_EQ(frames("\x00\x00"s), Log{"!framing/complete-at-exit"});
  EXPECT_EQ(frames("\x00\x00\x00\x02\x01x"s), Log{"!framing/complete-at-exit"});
}

TEST(TypedFrames, QuoteTextThatStandsWhereALengthShould) {
  for (const std::string& text :
       {"hi\n"s, "\n\x00\x00\x00"s, "\x1b[32mready"s, "été chaud"s, R"({"jsonrpc":"2.0"})"s}) {
    EXPECT_EQ(frames(text), Log{"!framing/no-stray-text"}) << text;
  }
  FrameDecoder decoder(Framing::typed_frames, kLimit);
  std::string_view input = "Loading cities...\nmore";
  EXPECT_EQ(std::get<Finding>(decoder.next(input)).message,
            R"(where a frame's length should be, there is text: "Loading cities...\n")");
}

TEST(CountedFrames, CountTheTypeByteAndHaveOneType) {
  EXPECT_EQ(encode_frame(Framing::counted_frames, MessageKind::response, encode_result("1", "\"é\"")),
            "\x00\x00\x00\x27\x01"s + R"({"jsonrpc":"2.0","id":1,"result":"é"})");
  const auto counted = [](const std::string& bytes) {
    return decode(Framing::counted_frames, {bytes}, 16 * 1024 * 1024 - 1);
  };
  EXPECT_EQ(counted("\x00\x00\x00\x01\x01\x00\x00\x00\x02\x02x"s), (Log{":", "!framing/type-known"}));
  EXPECT_EQ(counted("\x00\x00\x00\x00\x01"s), Log{"!framing/length-positive"});
  EXPECT_EQ(counted("\x01\x00\x00\x00\x01"s), Log{"!framing/complete-at-exit"});
  EXPECT_EQ(counted("\x01\x00\x00\x01"s), Log{"!framing/size-limit"});
}

TEST(Values, MaySpanLinesAndStandBetweenLogLines) {
  EXPECT_EQ(decode(Framing::values, {"log {\n{\n \"a\": \"}\\\"\",\n \"b\": {}\n}{}\n"}, 100),
            (Log{":log {", ":{\n \"a\": \"}\\\"\",\n \"b\": {}\n}", ":{}", ":"}));
}

TEST(Values, ALogLineThatStartsWithABraceSwallowsNothing) {
  EXPECT_EQ(decode(Framing::values, {"{ oops\n{}"}, 100), (Log{":{ oops", ":{}"}));
}

TEST(Lines, SplitOnLineFeedOnlyAndReadCrLf) {
  EXPECT_EQ(decode(Framing::lines, {"a\r\nb\u2028c\rd\n\n"}, 100), (Log{":a", ":b\u2028c\rd", ":"}));
}

TEST(Lines, DoNotCountTheLineEndAgainstTheLimit) {
  EXPECT_EQ(decode(Framing::lines, {"1234\r", "\n12345\n1\n"}, 4), (Log{":1234", "!framing/size-limit"}));
}

TEST(Lines, RefuseAnEndlessLineWithoutWaitingForItsEnd) {
  EXPECT_EQ(decode(Framing::lines, {"ok\n123", "45"}, 4), (Log{":ok", "!framing/size-limit"}));
  EXPECT_EQ(decode(Framing::lines, {"ok\n123"}, 4), (Log{":ok", "!framing/complete-at-exit"}));
}

}  // namespace
}  // namespace plugboard::wire
