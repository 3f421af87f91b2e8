#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "plugboard/runtime/host.hpp"

namespace plugboard::http {

// The upper bounds of the latency histogram, in seconds.
inline constexpr std::array kLatencyBounds{0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 30.0, 300.0};

// The calls, or the turns, that clients have made of one plugin.
struct Tally {
  std::array<std::uint64_t, 3> outcomes = {};  // In the order of Outcome.
  std::map<std::string, std::uint64_t> errors = {};
  std::array<std::uint64_t, kLatencyBounds.size() + 1> latencies = {};
  double seconds = 0;
};

// Times one call. It counts once, and as unknown if it is dropped before its end.
class Meter {
 public:
  explicit Meter(std::shared_ptr<Tally> tally) : tally_(std::move(tally)) {}
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter() { count(Outcome::outcome_unknown); }

  void succeed() { count(Outcome::completed); }
  void fail(const Failure& failure);
  void end(const Result<Reply>& reply);

 private:
  void count(Outcome outcome);

  std::shared_ptr<Tally> tally_;
  Clock::time_point start_ = Clock::now();
};

class Metrics {
 public:
  enum class Kind { call, turn };

  explicit Metrics(std::function<std::size_t()> count_connections) : count_connections_(std::move(count_connections)) {}

  [[nodiscard]] std::shared_ptr<Meter> begin(const std::string& plugin_id, Kind kind);
  // In Prometheus's text format.
  [[nodiscard]] std::string text(const runtime::Host& host) const;

 private:
  std::function<std::size_t()> count_connections_;                        // May be empty.
  std::array<std::map<std::string, std::shared_ptr<Tally>>, 2> tallies_;  // By kind, then plugin.
};

class Router;
class Server;

// As `mount_api`, for metrics to which others add too.
void mount_metered_api(Router& router, runtime::Host& host, const std::string& prefix,
                       const std::shared_ptr<Metrics>& metrics);
// Those that its /metrics shows. Null for a server without the REST API.
std::shared_ptr<Metrics> metrics_of(const Server& server);

}  // namespace plugboard::http
