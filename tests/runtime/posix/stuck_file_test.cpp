#include <csignal>

#include <fcntl.h>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

// The holder of a lease makes every other `open` of the file wait, as a disk that hangs does.
class StuckFile : public Served {
 protected:
  void hold_up(const std::string& file) {
    std::signal(SIGIO, SIG_IGN);
    lease = process::Descriptor(::open(file.c_str(), O_RDWR | O_CLOEXEC));
    ASSERT_EQ(::fcntl(lease.get(), F_SETLEASE, F_WRLCK), 0);
  }
  process::Descriptor lease;
};

TEST_F(StuckFile, HoldsUpOnlyThoseWhoNeedIt) {
  data.add_mock("good");
  const std::string slow = data.add_mock("slow");
  const std::string good = start("good");
  hold_up(slow + "/plugboard.toml");
  HttpClient scanning = connect();
  scanning.send("GET", "/api/plugins/scan");
  HttpClient starting = begin_post("", R"({"id":"slow"})");

  EXPECT_EQ(invoke(good, "echo").status, 200);
  EXPECT_EQ(invoke(start("good"), "echo").status, 200);
  lease = {};
  EXPECT_CONTAINS(scanning.receive().body, R"("id":"slow")");
  EXPECT_EQ(starting.receive().status, 200);
}

TEST_F(StuckFile, FailsAScanAtItsDeadlineButHidesNoInstanceAndDelaysNoStop) {
  const std::string folder = data.add_mock("p");
  const std::string p = start("p");
  hold_up(folder + "/plugboard.toml");
  EXPECT_EQ(summary(get("/scan")), "504 scan_timeout not_started");
  const std::string list = get("").body;
  EXPECT_EQ(text_at(list, "running.0.instanceId"), p.substr(1));
  EXPECT_EQ(text_at(list, "scanError.code"), "scan_timeout");
}

}  // namespace
}  // namespace plugboard::test
