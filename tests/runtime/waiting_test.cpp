#include <thread>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "plugboard/rpc/async_call.hpp"
#include "plugboard/runtime/host.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

namespace asio = boost::asio;

class Waiting : public ::testing::Test {
 protected:
  void SetUp() override {
    data.add_mock("p", R"({"state": {"history-s": []}, "on": [{"method": "hang", "do": "hang"}]})", {}, "acp");
    plugin = *wait_for<std::shared_ptr<runtime::Instance>>(
        io, [&](const auto& done) { host.start("p", runtime::Activation::at_start, done); });
  }

  auto calling(const std::string& method) {
    return [this, method](const auto& done, const auto& handle) {
      plugin->call_method(method, R"({"n":1})", handle, done);
    };
  }

  asio::awaitable<void> converse() {
    for (const char* method : {"echo", "session/prompt"}) {
      const auto begin = [&](const auto& done, const auto& handle) {
        plugin->call_method(method, R"({"sessionId":"s","prompt":[{"type":"text","text":"/wait"}]})", handle, done);
      };
      const Result<Reply> reply = co_await async_call<Reply>(io, begin, asio::use_awaitable);
      endings.push_back(text_at(reply->result, "sessionId") + text_at(reply->result, "stopReason"));
    }
  }

  Words endings;
  DataFolder data;
  asio::io_context io;
  runtime::Host host{io, {.data_dir = data.path()}};
  std::shared_ptr<runtime::Instance> plugin;
};

TEST_F(Waiting, BlocksUntilTheResultOrAStopRequestFromAnotherThread) {
  EXPECT_EQ(wait_for<Reply>(io, calling("echo"))->result, R"({"n":1})");

  std::stop_source stop;
  std::jthread stopper;
  const auto begin = [&](const auto& done, const auto& handle) {
    calling("hang")(done, handle);
    stopper = std::jthread([&] { stop.request_stop(); });
  };
  EXPECT_EQ(wait_for<Reply>(io, begin, stop.get_token()).failure().code, "call_cancelled");
  EXPECT_EQ(plugin->backlog().calls_in_flight, 0);
  EXPECT_EQ(wait_for<Reply>(io, calling("echo"), stop.get_token()).failure().outcome, Outcome::not_started);
  EXPECT_FALSE(wait_for<void>(io, [&](const auto& done) { plugin->stop(done); }));
  EXPECT_EQ(plugin->state(), runtime::State::stopped);
}

TEST_F(Waiting, WorkThatTakesNoHandleGoesOnWhenItsWaitIsCancelled) {
  std::stop_source stop;
  const auto begin = [&](const auto& done) {
    plugin->invoke("hang", "{}", done);
    stop.request_stop();
  };
  EXPECT_EQ(wait_for<Reply>(io, begin, stop.get_token()).failure().outcome, Outcome::outcome_unknown);
  EXPECT_EQ(plugin->backlog().calls_in_flight, 1);
}

TEST_F(Waiting, StoppingTheLoopCancelsTheCall) {
  process::post(io, [&] { io.stop(); });
  EXPECT_EQ(wait_for<Reply>(io, calling("hang")).failure().code, "call_cancelled");
  EXPECT_EQ(wait_for<Reply>(io, calling("echo"))->result, R"({"n":1})");
  EXPECT_EQ(plugin->backlog().calls_in_flight, 0);
}

TEST_F(Waiting, RefusesToBlockInsideAHandler) {
  process::post(io, [&] { std::ignore = wait_for<Reply>(io, calling("echo")); });
  EXPECT_THROW(io.run(), std::logic_error);
}

TEST_F(Waiting, ACoroutineAwaitsCallsAndAsiosCancellationCancelsATurn) {
  asio::cancellation_signal cancel;
  asio::co_spawn(io, converse(), asio::bind_cancellation_slot(cancel.slot(), [](const std::exception_ptr&) {}));
  const auto events = plugin->events();
  const auto has_spoken = [&] {
    while (const auto event = events->next()) {
      if (std::holds_alternative<runtime::ForwardedTurnEvent>(*event)) return true;
    }
    return false;
  };
  ASSERT_TRUE(process::run_until(io, has_spoken, kPatience));
  cancel.emit(asio::cancellation_type::terminal);
  ASSERT_TRUE(process::run_until(io, [&] { return endings.size() == 2; }, kPatience));
  EXPECT_EQ(endings, (Words{"s", "cancelled"}));
}

}  // namespace
}  // namespace plugboard::test
