#include "plugboard/http/metrics.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http {
namespace {

// All the samples of one metric must stand together, under its name.
class Family {
 public:
  Family(std::string_view name, std::string_view type, std::string_view help)
      : name_(fmt::format("plugboard_{}", name)),
        text_(fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type)) {}

  template <typename Number>
  void add(std::string_view labels, Number value, std::string_view suffix = "") {
    text_ += labels.empty() ? fmt::format("{} {}\n", name_, value)
                            : fmt::format("{}{}{{{}}} {}\n", name_, suffix, labels, value);
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

// Prometheus has only JSON's escapes for the quote and the backslash, so no control character may be left.
std::string label(std::string_view name, std::string_view value) {
  return fmt::format("{}={}", name, wire::json_string(wire::printable(value)));
}

std::string gauges_of(const runtime::Host& host) {
  std::map<std::string, std::size_t> counts;
  std::map<std::string, runtime::Backlog> backlogs;
  for (const auto& instance : host.instances()) {
    const std::string plugin = label("plugin", instance->manifest().id);
    ++counts[fmt::format("{},{}", plugin, label("status", to_string(instance->state())))];
    const runtime::Backlog own = instance->backlog();
    runtime::Backlog& sum = backlogs[plugin];
    sum.calls_in_flight += own.calls_in_flight;
    sum.calls_waiting += own.calls_waiting;
    sum.queued_bytes += own.queued_bytes;
  }
  Family instances("instances", "gauge", "Instances that are listed.");
  Family in_flight("calls_in_flight", "gauge", "Requests to a plugin that are not yet answered.");
  Family waiting("calls_waiting", "gauge", "Calls that wait for an activation or a restart.");
  Family queued("queued_bytes", "gauge", "Input that has not gone into a plugin's pipe yet.");
  for (const auto& [labels, count] : counts) instances.add(labels, count);
  for (const auto& [labels, backlog] : backlogs) {
    in_flight.add(labels, backlog.calls_in_flight);
    waiting.add(labels, backlog.calls_waiting);
    queued.add(labels, backlog.queued_bytes);
  }
  Family memory("memory_bytes", "gauge", "What counts against --max-memory.");
  memory.add("", process::MemoryBudget::of(host.loop())->used());
  return instances.text() + in_flight.text() + waiting.text() + queued.text() + memory.text();
}

void add_histogram(Family& family, const std::string& labels, const Tally& tally) {
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < tally.latencies.size(); ++i) {
    const std::string bound = i < kLatencyBounds.size() ? fmt::format("{}", kLatencyBounds[i]) : "+Inf";
    count += tally.latencies[i];
    family.add(fmt::format("{},{}", labels, label("le", bound)), count, "_bucket");
  }
  family.add(labels, tally.seconds, "_sum");
  family.add(labels, count, "_count");
}

}  // namespace

void Meter::fail(const Failure& failure) {
  if (tally_) ++tally_->errors[failure.code];
  count(failure.outcome.value_or(Outcome::not_started));
}

void Meter::end(const Result<Reply>& reply) {
  if (!reply) return fail(reply.failure());
  succeed();
}

void Meter::count(Outcome outcome) {
  const auto tally = std::exchange(tally_, nullptr);
  if (!tally) return;
  const double seconds = to_seconds(Clock::now() - start_);
  ++tally->outcomes[static_cast<std::size_t>(outcome)];
  ++tally->latencies[std::ranges::lower_bound(kLatencyBounds, seconds) - kLatencyBounds.begin()];
  tally->seconds += seconds;
}

std::shared_ptr<Meter> Metrics::begin(const std::string& plugin_id, Kind kind) {
  std::shared_ptr<Tally>& tally = tallies_[static_cast<std::size_t>(kind)][plugin_id];
  if (!tally) tally = std::make_shared<Tally>();
  return std::make_shared<Meter>(tally);
}

std::string Metrics::text(const runtime::Host& host) const {
  Family calls("calls_total", "counter", "Calls and turns that have ended.");
  Family errors("call_errors_total", "counter", "Those that failed, by error code.");
  Family latency("call_duration_seconds", "histogram", "From a request's arrival to its outcome.");
  for (const Kind kind : {Kind::call, Kind::turn}) {
    for (const auto& [plugin, tally] : tallies_[static_cast<std::size_t>(kind)]) {
      const std::string labels =
          fmt::format("{},{}", label("plugin", plugin), label("kind", kind == Kind::call ? "call" : "turn"));
      for (std::size_t i = 0; i < tally->outcomes.size(); ++i)
        calls.add(fmt::format("{},{}", labels, label("outcome", to_string(Outcome(i)))), tally->outcomes[i]);
      for (const auto& [code, count] : tally->errors)
        errors.add(fmt::format("{},{}", labels, label("code", code)), count);
      add_histogram(latency, labels, *tally);
    }
  }
  Family restarts("restarts_total", "counter", "Restarts after a failure.");
  for (const auto& [plugin, count] : host.restarts()) restarts.add(label("plugin", plugin), count);
  Family clients("connections", "gauge", "Open client connections.");
  if (count_connections_) clients.add("", count_connections_());
  return calls.text() + errors.text() + latency.text() + restarts.text() + gauges_of(host) + clients.text();
}

}  // namespace plugboard::http
