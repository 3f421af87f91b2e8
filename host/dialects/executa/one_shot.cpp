#include <set>

#include <fmt/core.h>

#include "plugboard/dialects/executa/protocol.hpp"
#include "plugboard/dialects/executa/tool_driver.hpp"

namespace plugboard::dialects::executa {
namespace {

constexpr std::size_t kMaxProcesses = 32;

// For a plugin that answers one request and exits, as those on the Go SDK do by default.
class OneShotDriver final : public ToolDriver {
 public:
  using ToolDriver::ToolDriver;

  void start(DoneHandler done) override { shake_hands(std::move(done)); }
  [[nodiscard]] std::size_t calls_in_flight() const override { return ToolDriver::calls_in_flight() + peers_.size(); }

  [[nodiscard]] process::Hold hold() override {
    const auto holds = std::make_shared<std::vector<process::Hold>>();
    for (const auto& each : peers_) holds->push_back(each->hold());
    return holds;
  }

  void stop(StopReason /*reason*/, std::function<void()> on_stopped) override {
    stop_all(usual_stop_stages(), std::move(on_stopped));
  }
  void kill(std::function<void()> on_stopped) override { stop_all({}, std::move(on_stopped)); }
  void kill_now() override {
    for (const auto& each : std::exchange(peers_, {})) each->kill_now();
  }

 private:
  void shake_hands(DoneHandler done) override { describe(std::move(done)); }

  void send(std::string_view method, std::string_view params, rpc::Deadline deadline, ReplyHandler on_reply) override {
    send_with({deadline}, method, params, std::move(on_reply));
  }

  void send_with(const rpc::CallOptions& options, std::string_view method, std::string_view params,
                 ReplyHandler on_reply) override {
    if (peers_.size() >= kMaxProcesses) {
      return refuse(std::move(on_reply), refusal(FailureKind::busy, failure_codes::kBusy,
                                                 fmt::format("{} is busy: a one_shot plugin may have {} processes",
                                                             context().process.name, kMaxProcesses)));
    }
    // Its stdin is closed after the request, so nothing that it asks could be answered.
    rpc::Connection::Handlers wanted = handlers();
    wanted.on_request = nullptr;
    rpc::Protocol spoken = protocol();
    spoken.first_id = next_id_++;
    const auto started = spawn(spoken, std::move(wanted));
    if (!started) return refuse(std::move(on_reply), started.failure());

    const std::shared_ptr<rpc::Peer>& own = *peers_.insert(*started).first;
    own->connection().call_with(options, method, params,
                                [self = shared(this), own, on_reply = std::move(on_reply)](Result<Reply> reply) {
                                  self->stop_after(reply, own);
                                  on_reply(std::move(reply));
                                });
    own->close_stdin();
  }

  void stop_after(const Result<Reply>& reply, const std::shared_ptr<rpc::Peer>& own) {
    std::vector<rpc::StopStage> stages = usual_stop_stages();
    // One that has not answered gets no time to exit by itself.
    const bool has_answered = reply || reply.failure().outcome == Outcome::completed;
    if (!has_answered) stages.erase(stages.begin());
    own->stop(std::move(stages), [self = shared(this), own] { self->peers_.erase(own); });
  }

  void stop_all(const std::vector<rpc::StopStage>& stages, std::function<void()> on_stopped) {
    const auto count_down = after_calls(peers_.size() + 1, std::move(on_stopped));
    for (const auto& each : peers_) each->stop(stages, count_down);
    process::post(context().loop, count_down);
  }

  std::set<std::shared_ptr<rpc::Peer>> peers_;
  std::uint64_t next_id_ = 1;
};

}  // namespace

std::shared_ptr<Driver> make_one_shot_driver(DriverContext context) {
  return make_driver<OneShotDriver>(std::move(context));
}

}  // namespace plugboard::dialects::executa
