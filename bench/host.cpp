// Calls, streams and starts through the library, with its default options.
#include "plugboard/runtime/host.hpp"

#include <fstream>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/process/temporary_file.hpp"
#include "plugboard/rpc/waiting.hpp"
#include "plugboard/wire/json_tree.hpp"
#include "samples.hpp"

namespace plugboard::bench {
namespace {

namespace fs = std::filesystem;
using benchmark::State;
using InstancePtr = std::shared_ptr<runtime::Instance>;

// A host with one plugin, on a data folder of its own.
class Hosted {
 public:
  Hosted(std::string_view dialect, std::string_view command) {
    fs::create_directories(folder_ / "plugins/p");
    std::ofstream(folder_ / "plugins/p/script.json") << streaming_script();
    std::ofstream(folder_ / "plugins/p/plugboard.toml")
        << fmt::format("id = 'p'\ndialect = '{}'\ncommand = [{}]\n", dialect, command);
  }
  Hosted(const Hosted&) = delete;
  Hosted& operator=(const Hosted&) = delete;
  ~Hosted() { fs::remove_all(folder_); }

  void run_until(const std::function<bool()>& done) { process::run_until(*loop_, done); }

  template <typename Value, typename Begin>
  Value wait_for(Begin begin) {
    Result<Value> result = plugboard::wait_for<Value>(*loop_, begin);
    if (!result) throw std::runtime_error(result.failure().message);
    return std::move(*result);
  }

  InstancePtr start() {
    return wait_for<InstancePtr>([this](const auto& done) { host_.start("p", runtime::Activation::at_start, done); });
  }

  void stop(const InstancePtr& instance) {
    std::ignore = plugboard::wait_for<void>(*loop_, [&](const auto& done) { instance->stop(done); });
  }

 private:
  fs::path folder_ = process::make_temporary_folder("plugboard-bench-");
  std::shared_ptr<EventLoop> loop_ = process::make_event_loop();
  runtime::Host host_{*loop_, {.data_dir = folder_}};
};

// Params and results as the library takes and gives them.
struct AsText {
  const std::string& params;

  [[nodiscard]] const std::string& text() const { return params; }
  [[nodiscard]] bool is_echo(const std::string& result) const { return result.size() == params.size(); }
};

// For a caller that writes a tree for each call, and parses each result.
struct AsTrees {
  explicit AsTrees(const std::string& text) : params(wire::to_tree(wire::JsonView(text))) {}

  [[nodiscard]] std::string text() const { return wire::to_text(params); }
  [[nodiscard]] bool is_echo(const std::string& result) const {
    return wire::to_tree(wire::JsonView(result)).size() == params.size();
  }

  nlohmann::json params;
};

// Each reply sets off the next call.
template <typename Params>
struct Caller {
  runtime::Instance& plugin;
  const Params& params;
  std::int64_t unsent;
  std::int64_t unanswered = unsent;

  void call() {
    if (unsent-- <= 0) return;
    plugin.invoke("echo", params.text(), [this](const Result<Reply>& reply) {
      if (!reply || !params.is_echo(reply->result)) throw std::runtime_error("a call was not echoed");
      --unanswered;
      call();
    });
  }
};

template <typename Params>
void keep_calling(State& state, const Params& params, int in_flight) {
  Hosted hosted("ora-ipc", "'bench-echo'");
  const InstancePtr plugin = hosted.start();
  while (state.KeepRunningBatch(state.max_iterations)) {
    Caller<Params> caller{*plugin, params, state.max_iterations};
    for (int i = 0; i < in_flight; ++i) caller.call();
    hosted.run_until([&caller] { return caller.unanswered == 0; });
  }
  state.SetItemsProcessed(state.iterations());
}

void call(State& state, const std::string& params, int in_flight) { keep_calling(state, AsText{params}, in_flight); }

void call_with_trees(State& state, const std::string& params, int in_flight) {
  keep_calling(state, AsTrees(params), in_flight);
}

void start(State& state) {
  Hosted hosted("ora-ipc", "'bench-echo'");
  for ([[maybe_unused]] auto round : state) {
    {
      const InstancePtr plugin = hosted.start();
      state.PauseTiming();
      hosted.stop(plugin);
    }
    state.ResumeTiming();
  }
  state.SetItemsProcessed(state.iterations());
}

constexpr std::string_view kAgent = "'plugboard-mock', 'acp', 'script.json'";
constexpr std::string_view kTunnelledAgent = "'plugboard-tunnel', '--', 'plugboard-mock', 'acp', 'script.json'";

void agent_call(State& state, std::string_view dialect, std::string_view command) {
  Hosted hosted(dialect, command);
  const InstancePtr agent = hosted.start();
  const dialects::AgentRequest request{"", "echo", small_params()};
  for ([[maybe_unused]] auto round : state)
    hosted.wait_for<Reply>([&](const auto& done) { agent->forward(request, done); });
  state.SetItemsProcessed(state.iterations());
}

// As its peer does, it looks at the text of every update.
void stream(State& state, std::string_view dialect, std::string_view command) {
  Hosted hosted(dialect, command);
  const InstancePtr agent = hosted.start();
  hosted.wait_for<Reply>(
      [&](const auto& done) { agent->forward({"", "session/new", dialects::acp::new_session_params("/")}, done); });
  for ([[maybe_unused]] auto round : state) {
    const auto turn = hosted.wait_for<std::shared_ptr<runtime::TurnStream>>(
        [&](const auto& done) { agent->prompt("session-1", "go", done); });
    int updates = 0;
    hosted.run_until([&] {
      while (const auto event = turn->next()) {
        const auto* update = std::get_if<runtime::SessionUpdate>(&*event);
        if (!update) continue;
        const auto [kind, content] = wire::JsonView(update->update).pick("sessionUpdate", "content");
        const auto [type, text] = content.pick("type", "text");
        if (kind.equals("agent_message_chunk") && type.equals("text") && !text.string().empty()) ++updates;
      }
      return turn->finished();
    });
    if (updates != kUpdatesPerTurn) return state.SkipWithError("updates were lost");
  }
  state.SetItemsProcessed(state.iterations() * kUpdatesPerTurn);
}

BENCHMARK_CAPTURE(call, serial, small_params(), 1)->UseRealTime();
BENCHMARK_CAPTURE(call, pipelined, small_params(), 64)->UseRealTime();
BENCHMARK_CAPTURE(call, 800KB, text_params(800'000), 1)->UseRealTime();
BENCHMARK_CAPTURE(call, 1MB, text_params(1'000'000), 1)->UseRealTime();
BENCHMARK_CAPTURE(call, 8MB, text_params(8'000'000), 1)->UseRealTime();
BENCHMARK_CAPTURE(call_with_trees, serial, small_params(), 1)->UseRealTime();
BENCHMARK_CAPTURE(call_with_trees, pipelined, small_params(), 64)->UseRealTime();
BENCHMARK_CAPTURE(call_with_trees, 1MB, text_params(1'000'000), 1)->UseRealTime();
BENCHMARK_CAPTURE(call_with_trees, 1MB_records, record_params(1'000'000), 1)->UseRealTime();
BENCHMARK(start)->UseRealTime();
BENCHMARK_CAPTURE(agent_call, direct, "acp", kAgent)->UseRealTime();
BENCHMARK_CAPTURE(agent_call, tunnel, "ora-ipc", kTunnelledAgent)->UseRealTime();
BENCHMARK_CAPTURE(stream, direct, "acp", kAgent)->UseRealTime();
BENCHMARK_CAPTURE(stream, tunnel, "ora-ipc", kTunnelledAgent)->UseRealTime();

}  // namespace
}  // namespace plugboard::bench
