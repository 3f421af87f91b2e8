#include "plugboard/conformance/rules/host/port.hpp"

#include <map>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

TEST(HostUnderTest, NeverSharesItsPortWithAnother) {
  const auto loop = process::make_event_loop();
  std::map<std::uint16_t, std::shared_ptr<const std::uint16_t>> reserved;
  for (int count = 0; count < 600; ++count) {
    const auto port = conformance::reserve_port(*loop);
    EXPECT_TRUE(reserved.emplace(*port, port).second) << *port;
  }
}

}  // namespace
}  // namespace plugboard::test
