#pragma once

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include <gmock/gmock.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/runtime/host.hpp"
#include "plugboard/runtime/ids.hpp"

// A program that embeds release 70f2ad3. It has no use of tests/support, which may include private headers.
namespace embedder {

using namespace plugboard;
using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

inline constexpr rpc::Deadline kPatience{60s, "patience"};
inline constexpr std::string_view kAllow = R"({"outcome":"selected","optionId":"allow"})";

class Embedder : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  void wait_until(const std::function<bool()>& done) {
    if (!process::run_until(*loop, done, kPatience.length)) throw std::runtime_error("waited in vain");
  }

  // What `begin` passes to the handler that it is given.
  template <typename Value, typename Begin>
  Value outcome_of(Begin begin) {
    std::optional<Value> given;
    begin([&](Value value) { given.emplace(std::move(value)); });
    wait_until([&] { return given.has_value(); });
    return std::move(*given);
  }

  template <typename Value, typename Begin>
  Value value_of(Begin begin) {
    auto result = outcome_of<Result<Value>>(begin);
    if (!result) throw std::runtime_error(result.failure().message);
    return std::move(*result);
  }

  // The JSON of a reply, or the code of its failure.
  std::string reply_to(const std::function<void(ReplyHandler)>& call) {
    const auto reply = outcome_of<Result<Reply>>(call);
    return reply ? reply->result : reply.failure().code;
  }

  void wait_for(const std::function<void(std::function<void()>)>& begin) {
    bool done = false;
    begin([&] { done = true; });
    wait_until([&] { return done; });
  }

  template <typename Event>
  Event next_of(runtime::Stream<Event>& stream) {
    for (;;) {
      if (auto event = stream.next()) return std::move(*event);
      if (stream.finished()) throw std::runtime_error("the stream has ended");
      wait_for([&](auto on_ready) { stream.when_ready(on_ready); });
    }
  }

  // Skips the events of other kinds.
  template <typename Kind, typename Event>
  Kind next(runtime::Stream<Event>& stream) {
    for (;;) {
      const Event event = next_of(stream);
      if (const auto* wanted = std::get_if<Kind>(&event)) return *wanted;
    }
  }

  // `forward` is that of an Agent, an Instance or an AgentSessions.
  std::string new_session(const std::function<void(const dialects::AgentRequest&, ReplyHandler)>& forward) {
    const std::string reply = reply_to(
        [&](auto on_reply) { forward({"", "session/new", dialects::acp::new_session_params("/")}, on_reply); });
    return wire::JsonView(reply)["response"]["sessionId"].string();
  }

  std::filesystem::path folder = std::filesystem::temp_directory_path() / ("plugboard-" + runtime::new_id());
  std::shared_ptr<EventLoop> loop = process::make_event_loop();
};

class WithHost : public Embedder {
 protected:
  using Running = std::shared_ptr<runtime::Instance>;

  void TearDown() override {
    wait_for([&](auto on_stopped) { host.shut_down(on_stopped); });
    Embedder::TearDown();
  }

  // By its id or its manifest.
  template <typename Plugin>
  Running start(const Plugin& plugin, runtime::Activation activation = runtime::Activation::at_start) {
    return value_of<Running>([&](auto on_started) { host.start(plugin, activation, on_started); });
  }

  std::string invoke(const Running& instance, std::string_view method, std::string_view params = "{}") {
    return reply_to([&](auto on_reply) { instance->invoke(method, params, on_reply); });
  }

  std::string call(const Running& instance, const dialects::ToolCall& tool_call) {
    return reply_to([&](auto on_reply) { instance->call_tool(tool_call, on_reply); });
  }

  std::shared_ptr<runtime::TurnStream> prompt(const Running& instance, const std::string& session,
                                              std::string_view text) {
    return value_of<std::shared_ptr<runtime::TurnStream>>(
        [&](auto on_stream) { instance->prompt(session, text, on_stream); });
  }

  Words logged;
  runtime::Host host{
      *loop,
      {.data_dir = folder,
       .timeouts = {kPatience.length, kPatience.length, kPatience.length},
       .reverse_calls = {{"sampling/createMessage",
                          [](const dialects::ReverseCall& asked, const dialects::ReverseResponder& respond) {
                            respond({R"({"to":")" + asked.plugin_id + R"("})"});
                          }}},
       .log = [this](const runtime::LogEntry& entry) { logged.emplace_back(entry.event); }}};
};

}  // namespace embedder
