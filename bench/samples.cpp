#include "samples.hpp"

#include <array>
#include <random>

#include <fmt/core.h>

#include "plugboard/wire/envelope.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::bench {
namespace {

using wire::ObjectWriter;

std::string words(std::minstd_rand& random, std::size_t most) {
  constexpr std::array kWords{"const",  "return", "value",  "index", "if",     "buffer", "=",    "(size)",
                              "result", "+",      "config", "the",   "Zürich", "await",  "name", "{}"};
  std::string text = kWords[random() % kWords.size()];
  for (std::size_t left = random() % most; left > 0; --left) text.append(" ").append(kWords[random() % kWords.size()]);
  return text;
}

}  // namespace

std::string small_params() {
  return R"({"path":"/home/user/project/src/main.cpp","range":{"start":120,"end":184},"encoding":"utf-8",)"
         R"("follow":true,"tags":["source","cpp"],"limit":655360})";
}

std::string text_params(std::size_t bytes) {
  std::minstd_rand random;
  std::string json = R"({"text":")";
  while (json.size() < bytes) {
    for (std::size_t indent = random() % 4; indent > 0; --indent) json += R"(\t)";
    json += words(random, 8);
    if (random() % 3 == 0) json += fmt::format(R"( \"{}\\n\")", words(random, 3));
    json += R"(;\n)";
  }
  return json + R"("})";
}

std::string record_params(std::size_t bytes) {
  std::minstd_rand random;
  wire::ArrayWriter records;
  for (std::size_t size = 0; size < bytes;) {
    ObjectWriter record;
    record.integer("id", static_cast<int>(random() % 100'000)).string("title", words(random, 6));
    record.json("score", fmt::format("0.{}", random() % 1000)).boolean("open", random() % 2 == 0);
    record.json("labels", wire::ArrayWriter().string(words(random, 1)).string(words(random, 2)).finish());
    record.json("place", fmt::format(R"({{"line":{},"column":{}}})", size % 997, random() % 80));
    const std::string json = record.finish();
    size += json.size() + 1;
    records.json(json);
  }
  return ObjectWriter().json("records", records.finish()).finish();
}

std::string params_with_keys(std::size_t count) {
  std::minstd_rand random;
  ObjectWriter params;
  for (std::size_t i = 0; i < count; ++i) params.integer(fmt::format("key-{:010}", random()), 1);
  return params.finish();
}

std::string echo_request(const std::string& params) { return wire::encode_request(R"("h:1")", "echo", params); }

std::string streaming_script() {
  const std::string update = wire::encode_notification(
      "session/update", R"({"sessionId":"session-1","update":{"sessionUpdate":"agent_message_chunk",)"
                        R"("content":{"type":"text","text":"a few more words "}}})");
  return fmt::format(
      R"({{"on": [{{"method": "session/prompt", "repeat": {}, "do": {{"raw": {{"repeat": 100, "text": {}}}}}}}]}})",
      kUpdatesPerTurn / 100, wire::json_string(update + '\n'));
}

}  // namespace plugboard::bench
