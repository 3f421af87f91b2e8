#include "runtime/embedded.hpp"

namespace plugboard::test {
namespace {

// A plugin of each dialect, with "work" as a method or a tool.
class Handles : public Embedded, public ::testing::WithParamInterface<std::string> {
 protected:
  void open(const std::string& steps, const std::string& more_toml = "") {
    const std::string opening = dialect_has_tools(GetParam()) ? R"({"tools": [{"name")" : R"({"on": [{"method")";
    data.add_mock("p", opening + R"(: "work", "do": )" + steps + "}]}", {}, GetParam(), more_toml);
    plugin = start("p");
  }
  void work(const ReplyHandler& done) {
    if (plugin->has_tools()) {
      plugin->call_tool({.tool = "work", .handle = handle}, done);
    } else {
      plugin->call_method("work", "{}", handle, done);
    }
  }
  std::string ending(const std::function<void()>& meanwhile) {
    std::vector<Result<Reply>> ends;
    work([&](Result<Reply> reply) { ends.push_back(std::move(reply)); });
    meanwhile();
    process::run_until(io, [&] { return !ends.empty(); }, kPatience);
    handle->cancel();
    EXPECT_EQ(ends.size(), 1);
    return ends.at(0) ? "answered" : code_and_outcome(ends[0].failure());
  }

  std::shared_ptr<runtime::Instance> plugin;
  std::shared_ptr<CallHandle> handle = std::make_shared<CallHandle>();
};

INSTANTIATE_TEST_SUITE_P(, Handles, ::testing::ValuesIn(every_dialect()), param_as_name);

TEST_P(Handles, ACancelEndsTheCallWithTheOutcomeThatItHasByThen) {
  open(R"([{"log": "working"}, "hang"])");
  EXPECT_EQ(ending([&] { handle->cancel(); }), "call_cancelled not_started");
  EXPECT_EQ(ending([] {}), "call_cancelled not_started");
  handle = std::make_shared<CallHandle>();
  const auto cancel_once_it_works = [&] {
    process::run_until(io, [&] { return !plugin->logs().empty(); }, kPatience);
    handle->cancel();
  };
  EXPECT_EQ(ending(cancel_once_it_works), "call_cancelled outcome_unknown");
  EXPECT_EQ(plugin->logs(), Words{"working"});
}

TEST_P(Handles, ACancelEndsACallThatWaitsForARestart) {
  open(R"({"exit": 1})", "restart = {max = 1, delay = 600}");
  EXPECT_EQ(ending([] {}), "plugin_eof outcome_unknown");
  handle = std::make_shared<CallHandle>();
  EXPECT_EQ(ending([&] { handle->cancel(); }), "call_cancelled not_started");
}

TEST_P(Handles, TheTimeoutHookMayGiveMoreTime) {
  open(R"("hang")", "timeouts = {call = 0.3, start = 60}");
  int asked = 0;
  handle->on_timeout = [&] { return ++asked < 3 ? std::optional<Duration>(1ms) : std::nullopt; };
  EXPECT_EQ(ending([] {}), "plugin_timeout outcome_unknown");
  EXPECT_EQ(asked, 3);
}

TEST_F(Embedded, ProgressGoesToTheHandleOfItsOwnCall) {
  data.add_mock("p", R"({"tools": [{"name": "work", "do": [
    {"notify": "executa/progress", "with": {"data": "another's", "context": {"invoke_id": "x"}}},
    {"notify": "executa/progress", "with": {"data": {"done": 1}, "context": {"invoke_id": "${outer.params.context.invoke_id}"}}},
    {"reply": 1}]}]})",
                {}, "executa");
  const auto plugin = start("p");
  const auto handle = std::make_shared<CallHandle>();
  Words progress;
  handle->on_progress = [&](std::string_view json) { progress.emplace_back(json); };
  EXPECT_TRUE(await<Reply>([&](const auto& done) { plugin->call_tool({.tool = "work", .handle = handle}, done); }));
  EXPECT_EQ(progress, Words{R"({"done":1})"});
}

}  // namespace
}  // namespace plugboard::test
