#include "plugboard/rpc/redactor.hpp"

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

TEST(Redactor, HidesMembersOfAnyTypeAndLeavesSchemasAlone) {
  const std::pair<std::string, std::string> messages[] = {
      {R"({"set-cookie": ["sid=abc"], "n": 1})", R"({"set-cookie": ["[redacted]"], "n": 1})"},
      {R"({"client_secret":{"type":"x","on":true},"type":"x"})",
       R"({"client_secret":{"type":"[redacted]","on":true},"type":"x"})"},
      {R"({"password":987654321012,"again":[987654321012,-1.5e3]})",
       R"({"password":"[redacted]","again":["[redacted]",-1.5e3]})"},
      {R"({"text":"{\"token\": \"abc\"}"})", R"({"text":"{\"token\": \"[redacted]\"}"})"},
      {R"({"token":"0123456789abcdef","0123456789abcdef":1})", R"({"token":"[redacted]","[redacted]":1})"}};
  for (const auto& [message, shown] : messages) EXPECT_EQ(rpc::Redactor().message(wire::JsonView(message)), shown);
  const std::string schema =
      R"({"properties":{"api_key":{"type":"string","minLength":8}},"credentials":[{"name":"A"}]})";
  EXPECT_EQ(rpc::Redactor().message(wire::JsonView(schema)), schema);
}

TEST(Redactor, LearnsFromACommandLine) {
  rpc::Redactor redactor;
  redactor.learn_from_command({"env", "API_TOKEN=first,one&1", "run", "--api-key", "second-one", "--password=third-one",
                               "-c", "MY_SECRET='fourth one' prog --token fifthone", "--output", "ordinary-word"});
  EXPECT_EQ(redactor.text("first,one&1 second-one third-one fourth one fifthone ordinary-word"),
            "[redacted] [redacted] [redacted] [redacted] [redacted] ordinary-word");
}

TEST(Redactor, LearnsFromARequestWhatIsLikelySecretAndNoProse) {
  rpc::Redactor redactor;
  redactor.learn_from_message(wire::JsonView(R"({"OPENAI_KEY": "0123456789abcdef", "lookup_key": "customer", "sort_key":
    "created_at_and_then_name", "password": ["This field is required."]})"));
  EXPECT_EQ(redactor.text("0123456789abcdef customer created_at_and_then_name This field is required."),
            "[redacted] customer created_at_and_then_name This field is required.");
}

TEST(Redactor, FindsEachKindOfNameWhereverItStandsInARequest) {
  for (const std::string name : {"password", "PASSWD", "Cookie", "passphrase", "client_secret", "apiKey",
                                 "X-Auth-Token", "Authorization", "toke_n", "toke-n"}) {
    for (std::size_t shift = 0; shift < 64; ++shift) {
      const std::string json = R"({"a\"\\":")" + std::string(shift, 'x') + R"(",")" + name + R"(":"swordfish-1234"})";
      EXPECT_EQ(rpc::find_evident_secrets(wire::JsonView(json)).size(), 1) << json;
    }
  }
  EXPECT_EQ(rpc::find_evident_secrets(wire::JsonView(R"({"credentials":{"A":"swordfish-1234"}})")).size(), 1);
}

}  // namespace
}  // namespace plugboard::test
