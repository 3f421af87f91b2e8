#include <gtest/gtest.h>

#include "plugboard/dialects/ora_ipc/protocol.hpp"

namespace plugboard::dialects::ora_ipc {
namespace {

using enum wire::MessageKind;

std::string verdict(wire::MessageKind kind, const std::string& members) {
  wire::Envelope envelope;
  const std::string payload = R"({"jsonrpc":"2.0",)" + members + "}";
  const auto finding = host_protocol().read({payload, kind}, envelope);
  return finding ? std::string(finding->code) : "ok";
}

TEST(OraIpcProtocol, AcceptsEachShapeInItsOwnFrameOnly) {
  const std::pair<wire::MessageKind, std::string> shapes[] = {
      {request, R"("id":"p:1","method":"m","params":{})"},
      {response, R"("id":"h:1","result":null)"},
      {response, R"("id":"h:1","error":{"code":1,"message":"","data":2})"},
      {notification, R"("method":"m","extra":1)"}};
  for (const auto& [kind, members] : shapes) {
    for (const auto frame : {request, response, notification}) {
      EXPECT_EQ(verdict(frame, members), frame == kind ? "ok" : "framing/type-matches-message") << members;
    }
  }
}

TEST(OraIpcProtocol, BoundsIdsAndMethodsInDecodedBytes) {
  const auto with_id = [](const std::string& id) { return verdict(response, R"("result":1,"id":)" + id); };
  EXPECT_EQ(with_id('"' + std::string(126, 'x') + "\\u00e9\""), "ok");
  for (const std::string& id :
       std::vector<std::string>{'"' + std::string(127, 'x') + "é\"", "\"\"", "1", "null", R"("a\u0000")"}) {
    EXPECT_EQ(with_id(id), "jsonrpc/id/valid") << id;
  }
  const auto with_method = [](const std::string& method) { return verdict(notification, R"("method":)" + method); };
  EXPECT_EQ(with_method('"' + std::string(256, 'x') + '"'), "ok");
  for (const std::string& method :
       std::vector<std::string>{'"' + std::string(257, 'x') + '"', "\"\"", "7", R"("\u0000")"}) {
    EXPECT_EQ(with_method(method), "jsonrpc/method/valid") << method;
  }
}

TEST(OraIpcProtocol, RefusesEveryOtherMalformedMessage) {
  EXPECT_EQ(verdict(notification, R"("method":"m","params":null)"), "jsonrpc/params/valid");
  EXPECT_EQ(verdict(notification, R"("method":"m","params":[])"), "jsonrpc/params/valid");
  EXPECT_EQ(verdict(response, R"("id":"h:1")"), "jsonrpc/response/result-or-error");
  EXPECT_EQ(verdict(response, R"("id":"h:1","result":1,"error":null)"), "jsonrpc/response/result-or-error");
  EXPECT_EQ(verdict(response, R"("id":"h:1","error":{"code":1.5,"message":"m"})"), "jsonrpc/response/error-shape");
  EXPECT_EQ(verdict(response, R"("id":"h:1","error":{"code":1})"), "jsonrpc/response/error-shape");
  EXPECT_EQ(verdict(response, R"("id":"h:1","result":{"a":1,"a":1})"), "json/unique-keys");
  EXPECT_EQ(verdict(response, R"("id":"h:1","result":)" + std::string(63, '[') + std::string(63, ']')), "ok");
  EXPECT_EQ(verdict(response, R"("id":"h:1","result":)" + std::string(64, '[') + std::string(64, ']')),
            "json/nesting-limit");
}

TEST(OraIpcProtocol, RecognisesOnlyItsOwnIdsExactly) {
  EXPECT_EQ(host_protocol().id_number(wire::JsonView(R"("h\u003a12")")), 12);
  for (const char* id : {R"("h:012")", R"("h:12 ")", R"("p:12")", R"("h:")", "12"}) {
    EXPECT_FALSE(host_protocol().id_number(wire::JsonView(id))) << id;
  }
}

}  // namespace
}  // namespace plugboard::dialects::ora_ipc
