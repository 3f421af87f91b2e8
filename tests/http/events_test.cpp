#include "support/served.hpp"

namespace plugboard::test {
namespace {

using Events = Served;

TEST_F(Events, ThoseThatNobodyHeardAndThatWereDroppedLeaveAGap) {
  data.add_mock("p", R"({"on": [{"method": "go", "do": [
    {"repeat": "${params.count}", "do": {"notify": "row", "with": {"n": "${index}", "x": "${params.size|fill}"}}}, {"reply": 1}]}]})");
  const std::string plugin = start("p");
  invoke(plugin, "go", R"({"count":8,"size":25000})");
  invoke(plugin, "go", R"({"count":1,"size":100000})");
  HttpClient watcher = events(plugin);
  EXPECT_CONTAINS(*watcher.next_line(), "running");
  EXPECT_EQ(watcher.next_line(), R"({"type":"gap","dropped":6})");
  EXPECT_EQ(at(*watcher.next_line(), "params.n"), "6");
  EXPECT_EQ(at(*watcher.next_line(), "params.n"), "7");
  EXPECT_EQ(watcher.next_line(), R"({"type":"gap","dropped":1})");

  HttpClient second = events(plugin);
  invoke(plugin, "go", R"({"count":2,"size":100000})");
  post(plugin + "/stop");
  EXPECT_EQ(watcher.remaining_lines().size(), 4) << "two rows, stopping and stopped";
  EXPECT_EQ(second.remaining_lines().size(), 5);
}

}  // namespace
}  // namespace plugboard::test
