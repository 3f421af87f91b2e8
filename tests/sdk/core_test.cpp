#include "plugboard/sdk/core.hpp"

#include <atomic>

#include "support/harness.hpp"
#include "support/latch.hpp"

namespace plugboard::test {
namespace {

// The core with no transport: the test is its host, and the test's thread is the core's.
class CppSdkCore : public ::testing::Test, private sdk::HostLink {
 protected:
  void add(const std::string& name, sdk::Handler handler, bool one_at_a_time = false) {
    definition.add({.name = name, .handler = std::move(handler), .one_at_a_time = one_at_a_time});
  }
  void call(const std::string& tool, const std::string& arguments = "{}") {
    core.call(*definition.find(tool), wire::JsonView(arguments), {},
              [this](const sdk::Ending& ending) { endings.push_back(ending.text.value_or(ending.value.dump())); });
  }
  void run_posted() {
    std::unique_lock lock(mutex_);
    if (!has_work_.wait_for(lock, kPatience, [this] { return !posted_.empty(); })) std::abort();
    const auto batch = std::exchange(posted_, {});
    lock.unlock();
    for (const auto& work : batch) work();
  }
  void run_until_idle() {
    while (!core.is_idle()) run_posted();
  }

 private:
  void post(std::function<void()> work) override {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(work));
    has_work_.notify_one();
  }
  void write_log(std::string_view line) override { log += line; }
  bool send_notification(const std::string& /*method*/, const sdk::Json& /*params*/) override { return false; }
  sdk::Json send_request(const std::string& method, const sdk::Json& /*params*/) override { return "asked " + method; }
  void leave_unanswered() override { endings.emplace_back("unanswered"); }

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::vector<std::function<void()>> posted_;

 protected:
  Words endings;
  std::string log;
  sdk::Definition definition{{.name = "core"}};
  sdk::Core core{definition, *this};
};

// Unlike an id, it is never that of an earlier thread.
int number_of_thread() {
  static std::atomic<int> count;
  thread_local const int number = ++count;
  return number;
}

TEST_F(CppSdkCore, ChecksArgumentsAndReachesTheHostThroughItsLink) {
  definition.add({"ask", "", {{"method", sdk::Type::string, ""}}, [](sdk::Call& call) {
                    return call.ask_host(call.get<std::string>("method"), {});
                  }});
  add("unsure", [](sdk::Call&) -> sdk::Json { throw sdk::OutcomeUnknown("no receipt"); });
  call("ask", R"({"method":"time"})");
  run_until_idle();
  call("ask", R"({"method":1})");
  run_until_idle();
  call("unsure");
  run_until_idle();
  EXPECT_EQ(endings, (Words{R"("asked time")", "arguments.method must be of type string, not number", "unanswered"}));
  EXPECT_CONTAINS(log, "no receipt");
}

TEST_F(CppSdkCore, RunsCallsThatDoNotOverlapOnOneThread) {
  add("which", [](sdk::Call&) { return number_of_thread(); });
  for (int i = 0; i < 200; ++i) {
    call("which");
    run_until_idle();
  }
  EXPECT_EQ(endings, Words(200, endings.front()));
}

TEST_F(CppSdkCore, Runs64AtOnceAndKeepsTheirThreads) {
  Latch all(64);
  std::atomic<int> arrivals;
  add("meet", [&](sdk::Call&) {
    if (++arrivals <= 64) all.arrive_and_wait();
    return number_of_thread();
  });
  for (int i = 0; i < 1000; ++i) call("meet");
  run_until_idle();
  EXPECT_EQ(endings.size(), 1000);
  EXPECT_EQ(std::set(endings.begin(), endings.end()).size(), 64);
}

TEST_F(CppSdkCore, KeepsTheOrderOfCallsThatRunOneAtATime) {
  std::vector<int> order;
  add("note", [&](sdk::Call& call) { return order.emplace_back(call.get<int>("n")); }, /*one_at_a_time=*/true);
  for (int n = 0; n < 200; ++n) call("note", sdk::Json{{"n", n}}.dump());
  run_until_idle();
  EXPECT_EQ(order.size(), 200);
  EXPECT_TRUE(std::ranges::is_sorted(order));
}

TEST_F(CppSdkCore, RefusesPastItsQueueAndStopsWithEveryThreadTaken) {
  Latch all(64);
  add("linger", [&](sdk::Call& call) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    all.count_down();
    std::condition_variable_any().wait(lock, call.plugin.shutdown_signal(), [] { return false; });
    return 0;
  });
  definition.deactivate = [this] { core.log(sdk::LogLevel::info, "deactivated"); };
  for (int i = 0; i < 64 + 1024 + 1; ++i) call("linger");
  run_posted();  // Wakes the threads for all calls but the first.
  all.wait();
  EXPECT_EQ(endings, Words{"the plugin is busy: 1024 calls are waiting"});

  core.clean_up([this] { endings.emplace_back("done"); });
  run_until_idle();
  EXPECT_EQ(std::ranges::count(endings, "the plugin is stopping"), 1024);
  EXPECT_EQ(std::ranges::count(endings, "0"), 64);
  EXPECT_EQ(endings.back(), "done");
  EXPECT_EQ(log, "[plugin:info] deactivated\n");
}

TEST_F(CppSdkCore, DropsANullOnlyWhereTheSchemaRefusesIt) {
  definition.add(
      {.name = "echo",
       .handler = [](sdk::Call& call) { return call.arguments; },
       .input_schema =
           R"({"properties": {"a": {"type": "string"}, "b": {"type": ["string", "null"]}, "c": true}})"_json});
  call("echo", R"({"a":null,"b":null,"c":null})");
  run_until_idle();
  EXPECT_EQ(endings, Words{R"({"b":null,"c":null})"});
}

}  // namespace

}  // namespace plugboard::test
