#pragma once

#include <boost/asio/io_context.hpp>

#include "plugboard/rpc/waiting.hpp"
#include "plugboard/runtime/host.hpp"
#include "support/harness.hpp"

namespace plugboard::test {

// The host as another program embeds it, on that program's own io_context.
class Embedded : public ::testing::Test {
 protected:
  template <typename Value, typename Begin>
  Result<Value> await(Begin begin) {
    return wait_for<Value>(io, [&](const auto& done) {
      begin([this, done](Result<Value> result) {
        EXPECT_TRUE(process::is_running_here(io)) << "a handler ran inside the call that it was given to";
        done(std::move(result));
      });
    });
  }

  std::shared_ptr<runtime::Instance> start(const std::string& id) {
    options.data_dir = data.path();
    if (!host) host.emplace(io, options);
    return *await<std::shared_ptr<runtime::Instance>>(
        [&](const auto& done) { host->start(id, runtime::Activation::at_start, done); });
  }

  std::shared_ptr<runtime::TurnStream> prompt(runtime::Instance& agent, const std::string& text) {
    const auto created =
        await<Reply>([&](const auto& done) { agent.forward({"", "session/new", R"({"cwd":"/"})"}, done); });
    return *await<std::shared_ptr<runtime::TurnStream>>(
        [&](const auto& done) { agent.prompt(text_at(created->result, "response.sessionId"), text, done); });
  }

  template <typename Event>
  Event next(runtime::Stream<Event>& stream) {
    while (true) {
      if (auto event = stream.next()) return std::move(*event);
      if (io.run_one_for(kPatience) == 0) throw std::runtime_error("no event has come");
    }
  }

  DataFolder data;
  boost::asio::io_context io;
  runtime::HostOptions options;
  std::optional<runtime::Host> host;
};

}  // namespace plugboard::test
