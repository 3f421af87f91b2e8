#include "plugboard/process/secrets.hpp"

#include <algorithm>
#include <numeric>

#include <rapidcheck.h>

#include "plugboard/process/secrets/fingerprints.hpp"
#include "plugboard/wire/encodings.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using process::Secrets;
const std::string kKey = "sk-SECRETabcdef0123456789";

Secrets knowing(const std::string& secret, int later_ones = 0) {
  Secrets secrets;
  secrets.conceal(secret);
  for (int i = 0; i < later_ones; ++i) secrets.conceal("user-" + std::to_string(1'000'000 + i) + "-key");
  return secrets;
}

TEST(Secrets, AreHiddenInEveryDisguiseHoweverManyHaveComeSince) {
  const Words disguises{"p@ss/\"wörd\" 😀<1>",
                        R"(p@ss\/\"w\u00f6rd\" \ud83d\ude00<1>)",
                        R"(p@ss/\\\"w\\u00F6rd\\\" \\uD83D\\uDE00\\u003c1\\u003e)",
                        R"(p@ss/"w\xc3\xb6rd" \xf0\x9f\x98\x80<1>)",
                        "p%40ss%2F%22w%C3%B6rd%22%20%F0%9F%98%80%3C1%3E",
                        "p%2540ss%252f%2522w%25c3%25b6rd%2522%2520%25f0%259f%2598%2580%253c1%253e",
                        "p%40ss%2F%22w%C3%B6rd%22+%F0%9F%98%80%3C1%3E",
                        "p@ss/&quot;w&#246;rd&quot; &#x1F600;&lt;1&gt;",
                        R"(p@ss/"w\xf6rd" \U0001f600<1>)",
                        "p@ss/\"wö\r\n    rd\" 😀<1>",
                        "704073732f2277c3b672642220f09f98803c313e",
                        "70 40 73 73 2F 22 77 C3 B6 72 64 22 20 F0 9F 98 80 3C 31 3E"};
  for (const int later_ones : {0, 5000}) {
    const Secrets secrets = knowing(disguises.front(), later_ones);
    for (const std::string& disguise : disguises)
      EXPECT_EQ(secrets.redacted("got (" + disguise + ") here"), "got ([redacted]) here") << disguise;
  }
}

TEST(Secrets, AreHiddenInBase64AtAnyOffsetAndInEitherAlphabet) {
  const std::string secret = "~~~>>>?\?\?" + kKey;
  const Secrets secrets = knowing(secret);
  for (const std::string user : {"", "a:", "ab:", "abc:"}) {
    std::string encoded = wire::to_base64(user + secret);
    for (const bool is_for_urls : {false, true}) {
      if (is_for_urls) {
        std::ranges::replace(encoded, '+', '-');
        std::ranges::replace(encoded, '/', '_');
      }
      const std::string shown = secrets.redacted("Basic " + encoded.substr(0, 20) + "\n" + encoded.substr(20));
      EXPECT_CONTAINS(shown, "[redacted]");
      EXPECT_LE(shown.size(), std::string("Basic YWJjO[redacted]==").size()) << shown;
    }
  }
}

TEST(Secrets, AreHiddenOverLinesThatEachHaveAPrefix) {
  EXPECT_EQ(knowing(kKey).redacted("[1] key sk-SECRETab\n[2] cdef0123\n[3] 456789 failed\n"),
            "[1] key [redacted]\n[2] [redacted]\n[3] [redacted] failed\n");
  EXPECT_EQ(knowing(kKey).redacted("| sk-SECRETab |\n| cdef0123456789 |"), "| [redacted] |\n| [redacted] |");
  EXPECT_EQ(knowing("MIIEvQIBADANBgkq\nhkiG9w0BAQEFAASC", 300).redacted("a MIIEvQIBADANBgkq z\nb hkiG9w0BAQEFAASC z"),
            "a [redacted] z\nb [redacted] z");
}

TEST(Secrets, LongOnesAndOldOnesThatAreCutShortAreHidden) {
  std::string token;
  for (int i = 0; i < 2000; ++i) token += wire::sha256(std::to_string(i));
  EXPECT_EQ(knowing(token, 300).redacted("(" + token + ")"), "([redacted])");
  EXPECT_EQ(knowing(kKey, 300).redacted("found \"sk-SECRETabc...\" there"), "found \"[redacted]...\" there");
  EXPECT_EQ(knowing(kKey, 300).redacted("sk%2DSECRETabc… " + wire::to_base64(kKey).substr(0, 20) + "..."),
            "[redacted]… [redacted]...");
}

TEST(Secrets, PastTheLimitOfFingerprintsEveryWordAsLongAsALateOneIsHidden) {
  Secrets secrets = knowing(kKey, process::Fingerprints::kMaxKept);
  secrets.conceal("a-latecomer-123");
  EXPECT_EQ(secrets.redacted("job failed " + kKey + " and a-latecomer-123"), "job failed [redacted] and [redacted]");
}

TEST(Secrets, ACopyLearnsAlone) {
  const Secrets original = knowing(kKey);
  Secrets copy = original;
  copy.conceal("another-secret");
  EXPECT_EQ(copy.redacted(kKey + " another-secret"), "[redacted] [redacted]");
  EXPECT_EQ(original.redacted("another-secret"), "another-secret");
}

TEST(Secrets, AreKnownByTheirNameInAnyText) {
  const std::pair<std::string, std::string> texts[] = {
      {R"({"n": NaN, "access_token": "a\"b", "x": 1})", R"({"n": NaN, "access_token": "[redacted]", "x": 1})"},
      {R"("{\"password\":\"a\\\"b\",\"x\":1}")", R"("{\"password\":\"[redacted]\",\"x\":1}")"},
      {"{'client_secret': {'value': 'abc', 'n': [12]}, 'x': 'y'}",
       "{'client_secret': {'value': '[redacted]', 'n': [[redacted]]}, 'x': 'y'}"},
      {R"("password": 98765, "api_key": "cut sho)", R"("password": [redacted], "api_key": "[redacted])"},
      {R"({"name": "API_KEY", "value": "abc"},)", R"({"name": "API_KEY", "value": "[redacted]"},)"},
      {"{ apiKey: 'abcdefgh' }", "{ apiKey: '[redacted]' }"},
      {"API_TOKEN=abcdefgh ./run --x-key=12345678", "API_TOKEN=[redacted] ./run --x-key=[redacted]"},
      {"GET /a?access_token=abcdefgh&b=1", "GET /a?access_token=[redacted]&b=1"},
      {"Authorization: Bearer abcdefgh\r\nHost: a", "Authorization: [redacted]\r\nHost: a"},
      {"{'token': b'abc', 'secret' => 'abc'} token: Some(\"abcdefgh\")",
       "{'token': b'[redacted]', 'secret' => '[redacted]'} token: Some(\"[redacted]\")"},
      {"authorization: Basic dXNlcjpwdw==\nx-api-key: sk-abcdefghijklmnopq",
       "authorization: [redacted]\nx-api-key: [redacted]"},
      {"PASSWORD=abc&12345 run --api-key sk-12345 ('a', 'Bearer abcdefg1')",
       "PASSWORD=[redacted] run --api-key [redacted] ('a', 'Bearer [redacted]')"},
      {"postgres://me:hunter2@db:5432/a", "postgres://me:[redacted]@db:5432/a"}};
  for (const auto& [text, shown] : texts) EXPECT_EQ(Secrets().redacted(text), shown);
}

TEST(Secrets, LeaveOrdinaryTextAlone) {
  const Secrets secrets = knowing("test", 1000);
  for (const std::string text :
       {"SyntaxError: Unexpected token: identifier", "API_KEY: missing", "token = lexer.next_one()",
        "if (token==previous)", R"("api_key": {"type": "string"}, "token": null)", "the late step",
        "http://localhost:8080/a@b", "100% &amp; \\u12 \\", R"("progressToken": 7)", "user-0000001-key",
        "Invalid value for 'api_key': must be set", "--api-key requires a value", "token: /home/me/.config/token.json",
        R"("sort_key": "created_at")"})
    EXPECT_EQ(secrets.redacted(text), text);
}

TEST(Secrets, NoneShowsInAnyText) {
  const auto piece =
      rc::gen::element<std::string>("\\", "%", "%2", "&", "&#", "\"", "'", ":", "=", "\n", " ", "...", "token", "{",
                                    "[", "\\u", "\\ud83d", "x", "sk-S", "://", "@", "\xff");
  const auto noise = rc::gen::map(rc::gen::container<Words>(piece), [](const Words& pieces) {
    return std::accumulate(pieces.begin(), pieces.end(), std::string());
  });
  const Secrets secrets = knowing(kKey);
  EXPECT_TRUE(rc::check([&] {
    const std::string text = *noise + kKey + *noise;
    RC_ASSERT(!contains(secrets.redacted(text), "abcdef"));
    RC_ASSERT(!contains(secrets.redacted_excerpt(text), "abcdef"));
  }));
}

}  // namespace
}  // namespace plugboard::test
