#include <future>

#include "plugboard/http/api.hpp"
#include "plugboard/http/server.hpp"
#include "plugboard/http/streams.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

// A program's own server, with the REST API under /inner.
class Mounting : public ::testing::Test {
 protected:
  Mounting() { http::mount_api(server->router(), host, "/inner"); }

  // The client blocks, so it gets a thread while this one runs the loop.
  template <typename Talk>
  auto as_client(Talk talk) {
    bool answered = false;
    auto answer = std::async(std::launch::async, [&] {
      const std::shared_ptr<void> at_the_end(nullptr, [&](void*) { process::post(*loop, [&] { answered = true; }); });
      HttpClient client(server->port());
      return talk(client);
    });
    run_until([&] { return answered; });
    return answer.get();
  }

  void run_until(const std::function<bool()>& done) {
    while (!done()) {
      try {
        process::run_until(*loop, done);
      } catch (const std::logic_error& bug) {
        thrown.emplace_back(bug.what());
      }
    }
  }

  // A throw leaves the loop on a later turn, which may come after the client has its answer.
  Words await_throws(std::size_t count) {
    run_until([&] { return thrown.size() >= count; });
    return thrown;
  }

  Answer fetch(const std::string& method, const std::string& target, const std::string& body = "",
               Headers headers = {}) {
    headers.emplace("Authorization", "Bearer s3cret");
    return as_client([&](HttpClient& client) {
      client.send(method, target, body, headers);
      return client.receive();
    });
  }

  // All that the server sends until it closes the connection.
  std::string fetch_raw(const std::string& method, const std::string& target, Headers headers = {}) {
    headers.emplace("Authorization", "Bearer s3cret");
    return as_client([&](HttpClient& client) {
      client.send(method, target, "", headers);
      return client.read_to_end();
    });
  }

  DataFolder data;
  std::shared_ptr<EventLoop> loop = process::make_event_loop();
  runtime::Host host{*loop, {.data_dir = data.path()}};
  std::unique_ptr<http::Server> server = std::move(*http::Server::start(*loop, {.port = 0, .token = "s3cret"}));
  Words thrown;
};

TEST_F(Mounting, ARouteSeesItsParametersQueryAndHeadersAndIsGuarded) {
  server->router().add("PUT", "/notes/{folder}/{name}", [&](const http::Request& request, const auto& responder) {
    const std::string seen = request.parameters.at(0) + "|" + request.parameters.at(1) + "|" +
                             request.query("q").value_or("none") + "|" +
                             std::string(request.header("x-trace").value_or("none")) + "|" + request.body;
    process::post(*loop, [responder, seen] { responder->respond({201, seen, "text/plain", {{"X-Own", "yes"}}}); });
  });
  const Answer answer = fetch("PUT", "/notes/a%2Fb/c?q=%C3%A9", "text", {{"X-TRACE", "7"}});
  EXPECT_EQ(answer.status, 201);
  EXPECT_EQ(answer.body, "a/b|c|é|7|text");
  EXPECT_EQ(answer.headers.at("X-Own"), "yes");
  EXPECT_EQ(fetch("GET", "/notes/a/b").headers.at("Allow"), "PUT");
  EXPECT_EQ(fetch("PUT", "/notes/a/b", "", {{"Authorization", "Bearer wrong"}}).status, 401);
  EXPECT_EQ(fetch("GET", "/inner/api/plugins").status, 200);
  EXPECT_EQ(fetch("GET", "/api/plugins").status, 404);
  EXPECT_THROW(server->router().add("GET", "/inner/healthz", {}), std::invalid_argument);
}

TEST_F(Mounting, ARouteSeesTheHeadersInTheirOrderAndNoTrailer) {
  server->router().add("POST", "/headers", [](const http::Request& request, const auto& responder) {
    std::string seen;
    for (const auto& [name, value] : request.headers) {
      if (name.starts_with("X-")) seen.append(name).append("=").append(value).append(";");
    }
    responder->respond({200, seen + request.body});
  });
  const Answer answer = as_client([](HttpClient& client) {
    client.send_raw(
        "POST /headers HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer s3cret\r\nTransfer-Encoding: chunked\r\n"
        "X-A:  1 \r\nX-B: 2\r\nX-A: 3\r\n\r\n4\r\nbody\r\n0\r\nX-C: 4\r\n\r\n");
    return client.receive();
  });
  EXPECT_EQ(answer.body, "X-A=1;X-B=2;X-A=3;body");
}

TEST_F(Mounting, OnlyTheApisOwnHealthRouteNeedsNoToken) {
  const auto answer = [](const auto& /*request*/, const auto& responder) { responder->respond({}); };
  const Headers stranger{{"Authorization", "none"}};
  server->router().add("GET", "/healthz", answer);
  EXPECT_EQ(fetch("GET", "/healthz", "", stranger).status, 401);

  server = std::move(*http::Server::start(host, {.port = 0, .token = "s3cret"}));
  server->router().add("POST", "/healthz", answer);
  EXPECT_EQ(fetch("GET", "/healthz", "", stranger).status, 200);
  EXPECT_EQ(fetch("POST", "/healthz", "", stranger).status, 401);
}

TEST_F(Mounting, AHandlersMistakeGivesA500) {
  server->router().add("GET", "/",
                       [](const auto& /*request*/, const auto& /*responder*/) { throw std::logic_error("a bug"); });
  server->router().add("GET", "/echo", [](const http::Request& request, const auto& responder) {
    responder->respond({.headers = {{"Location", *request.query("to")}}});
  });
  EXPECT_EQ(fetch("GET", "/").status, 500);
  EXPECT_EQ(await_throws(1), Words{"a bug"});
  const Answer split = fetch("GET", "/echo?to=x%0D%0ASet-Cookie:a");
  EXPECT_EQ(split.status, 500);
  EXPECT_FALSE(split.headers.contains("Set-Cookie"));
}

TEST_F(Mounting, AThrowEndsItsConnection) {
  struct Broken : http::BodySource {
    bool read(std::string& /*out*/) override { throw std::logic_error("in a stream"); }
    void when_ready(std::function<void()> /*on_ready*/) override {}
  };
  std::shared_ptr<http::Responder> kept;
  server->router().add("GET", "/keeps", [&](const auto& /*request*/, const auto& responder) {
    kept = responder;
    throw std::logic_error("in a handler");
  });
  server->router().add("GET", "/stream", [&](const auto& /*request*/, const auto& responder) {
    kept = responder;
    responder->respond({.stream = std::make_shared<Broken>()});
  });
  EXPECT_CONTAINS(fetch_raw("GET", "/keeps"), "Connection: close");
  EXPECT_CONTAINS(fetch_raw("GET", "/stream"), "chunked");
  EXPECT_EQ(await_throws(2), (Words{"in a handler", "in a stream"}));
}

TEST_F(Mounting, NoBodyFollowsWhereHttpHasNone) {
  const auto answer = [](const http::Request& request, const auto& responder) {
    responder->respond({std::stoi(request.parameters.at(0)), "text"});
  };
  server->router().add("GET", "/status/{code}", answer);
  server->router().add("HEAD", "/status/{code}", answer);
  server->router().add("HEAD", "/endless", [&](const auto& /*request*/, const auto& responder) {
    using Values = runtime::Stream<std::string>;
    responder->respond(http::stream_response(
        std::make_shared<Values>(*loop, runtime::StreamLimits(), Values::Producer()), http::StreamFormat::ndjson));
  });
  const Headers last{{"Connection", "close"}};
  EXPECT_TRUE(fetch_raw("GET", "/status/204", last).ends_with("Connection: close\r\n\r\n"));
  EXPECT_TRUE(fetch_raw("GET", "/status/304", last).ends_with("Connection: close\r\n\r\n"));
  EXPECT_TRUE(fetch_raw("HEAD", "/status/200", last).ends_with("Content-Length: 4\r\n\r\n"));
  EXPECT_TRUE(fetch_raw("HEAD", "/endless", last).ends_with("chunked\r\n\r\n"));
}

TEST_F(Mounting, AStreamComesInEitherFormat) {
  data.add_mock("agent", R"({"on": [{"method": "session/prompt", "reply": {"stopReason": "end_turn"}}]})", {}, "acp");
  const std::string id = text_at(fetch("POST", "/inner/api/plugins", R"({"id":"agent"})").body, "instanceId");
  server->router().add("GET", "/chat", [&](const auto& /*request*/, const auto& responder) {
    (*host.find_instance(id))->prompt("s", "x", [responder](auto turn) {
      responder->respond(http::stream_response(*turn, http::StreamFormat::server_sent_events));
    });
  });
  server->router().add("GET", "/own", [&](const auto& /*request*/, const auto& responder) {
    const auto values = std::make_shared<runtime::Stream<std::string>>(*loop, runtime::StreamLimits(),
                                                                       runtime::Stream<std::string>::Producer());
    for (const std::string value : {"{\n \"a\": 1}", "two\nlines"}) values->push(value, value.size());
    values->end();
    responder->respond(http::stream_response(values, http::StreamFormat::ndjson));
  });
  const Answer chat = fetch("GET", "/chat");
  EXPECT_EQ(chat.headers.at("Content-Type"), "text/event-stream");
  EXPECT_EQ(
      chat.body,
      "id: 1\ndata: {\"type\":\"data\",\"data\":{\"type\":\"completed\",\"stopReason\":\"end_turn\"}}\n\nid: 2\ndata: "
      "{\"type\":\"end\"}\n\n");
  EXPECT_EQ(fetch("GET", "/own").body, "{\"a\":1}\n\"two\\nlines\"\n");
}

}  // namespace
}  // namespace plugboard::test
