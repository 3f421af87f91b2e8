#pragma once

#include "plugboard/conformance/driver_probe.hpp"
#include "plugboard/conformance/rules/host/http_call.hpp"

namespace plugboard::conformance {

// A server of the ora-ipc REST API, on a data folder of its own. It starts at the first request.
class HostProbe final : public DriverProbe {
 public:
  struct Mock {
    std::string script = "{}";
    std::vector<std::string> faults = {};
    std::string manifest = {};  // More members of its "ora" object, each after a comma.
    bool is_recorded = false;
  };
  struct Exchange {
    std::string what;
    std::shared_ptr<HttpCall> call;

    [[nodiscard]] bool succeeded() const { return call->status == 200; }
    // Absent if the body is not JSON.
    [[nodiscard]] wire::JsonView json() const;
    // It says how the request was answered.
    [[nodiscard]] Verdict failure() const;
    [[nodiscard]] Verdict expect(bool holds) const { return holds ? pass() : failure(); }
  };

  using Body = std::optional<std::string>;

  using DriverProbe::DriverProbe;
  using DriverProbe::is_mock_running;
  using DriverProbe::recording;

  void add(const std::string& id, const Mock& mock);

  // Paths start after /api/plugins. With no body it is a GET.
  Exchange begin(const std::string& path, const Body& body = {}, const Headers& headers = {});
  // These throw Interrupted if it does not happen. `patience` is in multiples of the timeout.
  void wait_until(const std::function<bool()>& done, const std::string& what, int patience = 1);
  Exchange finish(Exchange exchange, int patience = 1);
  Exchange request(const std::string& path, const Body& body = {}, const Headers& headers = {});
  // Also throws unless the status is 200.
  Exchange succeed(const std::string& path, const Body& body = {});

  // Returns "/" and the id of a new instance. The second adds the plugin too, under the id "mock".
  std::string start(const std::string& id);
  std::string start(const Mock& mock);
  Exchange begin_invoke(const std::string& instance, std::string_view method, std::string_view params = "{}");
  Exchange invoke(const std::string& instance, std::string_view method, std::string_view params = "{}");
  // Passes if the instance still echoes.
  Verdict still_serves(const std::string& instance);

  [[nodiscard]] bool is_opening() const override { return !is_listening_; }
  transcript::Transcript transcript() override;

 private:
  void launch_server();
  void note(transcript::Side side, std::string text);

  std::shared_ptr<const std::uint16_t> port_;
  bool is_listening_ = false;
  Clock::time_point started_ = Clock::now();
  std::vector<transcript::Entry> entries_;
  std::vector<Exchange> unfinished_;
};

}  // namespace plugboard::conformance
