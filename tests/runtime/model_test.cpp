// Random sequences against the real runtime and real processes. The plugins keep their own record of the calls that
// reached them, which is what each outcome is held to.
#include <algorithm>
#include <csignal>
#include <deque>

#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include "plugboard/rpc/waiting.hpp"
#include "plugboard/runtime/host.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;
using namespace runtime;

const Words kDialects{"ora-ipc", "ora", "executa", "acp"};

constexpr std::string_view kScript = R"({
  "tools": [{"name": "work", "do": [{"deliver": "@work", "with": "${params}"}, {"reply": "${answer.result}"}]}],
  "on": [{"method": ["work", "@work"], "do": [
    {"log": "got <${params.token}>"},
    {"if": {"params.then": "crash"}, "then": {"crash": "SIGKILL"}},
    {"if": {"params.then": "hang"}, "then": "hang"},
    {"if": {"params.then": "dawdle"}, "then": {"delay": 0.002}},
    {"reply": {"token": "<${params.token}>"}}
  ]}]})";

class System {
 public:
  explicit System(const DataFolder& data) : record_(data.path() / "record") {
    fs::remove(record_);
    host_.emplace(*loop_, HostOptions{.data_dir = data.path(), .timeouts = {.call = kPatience}});
  }

  void until(const std::function<bool()>& done) { RC_ASSERT(process::run_until(*loop_, done, kPatience)); }

  template <typename Value, typename Begin>
  ResultOf<Value> await(Begin begin) {
    return wait_for<Value>(*loop_, begin);
  }

  // Returns the call's ends, of which there must come one.
  const std::vector<Result<Reply>>& call(Instance& plugin, const std::string& then) {
    const std::string params = R"({"token":)" + std::to_string(calls_.size()) + R"(,"then":")" + then + "\"}";
    auto& ends = calls_.emplace_back();
    const auto on_reply = [&ends](Result<Reply> reply) { ends.push_back(std::move(reply)); };
    if (plugin.has_tools()) {
      plugin.call_tool({"work", params}, on_reply);
    } else {
      plugin.invoke("work", params, on_reply);
    }
    return ends;
  }

  bool answers(Instance& plugin, const std::string& then = "answer") {
    const auto& ends = call(plugin, then);
    until([&] { return !ends.empty(); });
    return static_cast<bool>(ends.front());
  }

  void shut_down_and_audit() {
    await<void>([&](const auto& done) { host_->shut_down(done); });
    until([&] { return std::ranges::none_of(calls_, [](const auto& ends) { return ends.empty(); }); });
    instances.clear();
    host_.reset();
    const std::string record = read_file(record_);
    for (std::size_t i = 0; i < calls_.size(); ++i) {
      const std::string token = "<" + std::to_string(i) + ">";
      const Result<Reply>& end = calls_[i].front();
      const bool arrived = contains(record, token);
      RC_ASSERT(calls_[i].size() == 1U);
      RC_ASSERT(record.find(token) == record.rfind(token));
      if (end) {
        RC_ASSERT(arrived && contains(end->result, token));
      } else {
        RC_ASSERT(end.failure().outcome == Outcome::outcome_unknown ||
                  (end.failure().outcome == Outcome::not_started && !arrived));
      }
    }
  }

  Host& host() { return *host_; }
  std::vector<std::shared_ptr<Instance>> instances;

 private:
  fs::path record_;
  std::deque<std::vector<Result<Reply>>> calls_;
  std::shared_ptr<EventLoop> loop_ = process::make_event_loop();
  std::optional<Host> host_;
};

enum class Phase { serving, crashed, stopped };
struct Started {
  std::string dialect;
  Phase phase = Phase::serving;
};
using Model = std::vector<Started>;
using Command = rc::state::Command<Model, System>;

template <typename Number>
Number below(Number limit) {
  return *rc::gen::resize(100, rc::gen::inRange<Number>(0, limit));
}

struct Start : Command {
  std::string dialect = *rc::gen::elementOf(kDialects);
  bool lazy = *rc::gen::arbitrary<bool>();

  void checkPreconditions(const Model& model) const override { RC_PRE(model.size() < 4U); }
  void apply(Model& model) const override { model.push_back({dialect}); }
  void run(const Model& /*model*/, System& system) const override {
    const auto started = system.await<std::shared_ptr<Instance>>([&](const auto& done) {
      system.host().start(dialect, lazy ? Activation::on_first_call : Activation::at_start, done);
    });
    RC_ASSERT(static_cast<bool>(started));
    system.instances.push_back(*started);
  }
  void show(std::ostream& out) const override { out << "start " << dialect << (lazy ? " lazily" : ""); }
};

struct OnInstance : Command {
  std::size_t index = below<std::size_t>(4);
  int variant = below(3);

  [[nodiscard]] Phase phase(const Model& model) const { return model[index % model.size()].phase; }
  void become(Model& model, Phase next) const { model[index % model.size()].phase = next; }
  [[nodiscard]] Instance& in(System& system) const { return *system.instances[index % system.instances.size()]; }
  void checkPreconditions(const Model& model) const override { RC_PRE(!model.empty()); }
  void show(std::ostream& out) const override { out << typeid(*this).name() << " " << index << " " << variant; }
};

struct Activate : OnInstance {
  void run(const Model& model, System& system) const override {
    const auto failure = system.await<void>([&](const auto& done) { in(system).activate(done); });
    RC_ASSERT(!failure == (phase(model) == Phase::serving));
  }
};

struct Call : OnInstance {
  void run(const Model& model, System& system) const override {
    RC_ASSERT(system.answers(in(system)) == (phase(model) == Phase::serving));
  }
};

// It is still open when the next command comes.
struct BeginCall : OnInstance {
  void run(const Model& /*model*/, System& system) const override {
    system.call(in(system), Words{"answer", "dawdle", "hang"}[variant]);
  }
};

struct Cancel : OnInstance {
  void checkPreconditions(const Model& model) const override {
    OnInstance::checkPreconditions(model);
    RC_PRE(phase(model) == Phase::serving && model[index % model.size()].dialect != "executa");
  }
  void run(const Model& /*model*/, System& system) const override {
    Instance& agent = in(system);
    const auto created =
        system.await<Reply>([&](const auto& done) { agent.forward({"", "session/new", R"({"cwd":"/"})"}, done); });
    const std::string session = text_at(created->result, "response.sessionId");
    const auto turn =
        *system.await<std::shared_ptr<TurnStream>>([&](const auto& done) { agent.prompt(session, "/wait", done); });
    agent.cancel(session, [](const Result<Reply>& /*reply*/) {});
    Words endings;
    system.until([&] {
      while (const auto event = turn->next()) {
        if (dialects::ends_turn(*event)) endings.push_back(text_at(dialects::to_json(*event), "stopReason"));
      }
      return turn->finished();
    });
    RC_ASSERT(endings == Words{"cancelled"});
  }
};

struct Crash : OnInstance {
  void checkPreconditions(const Model& model) const override {
    OnInstance::checkPreconditions(model);
    RC_PRE(phase(model) == Phase::serving);
  }
  void apply(Model& model) const override { become(model, Phase::crashed); }
  void run(const Model& /*model*/, System& system) const override {
    if (variant > 0) send_signal(in(system).pid(), process::signals::kKill);
    // The host has not yet heard of the kill.
    if (variant < 2) RC_ASSERT(!system.answers(in(system), "crash"));
    system.until([&] { return in(system).state() == State::failed; });
  }
};

struct Reload : OnInstance {
  void checkPreconditions(const Model& model) const override {
    OnInstance::checkPreconditions(model);
    RC_PRE(phase(model) != Phase::stopped);
  }
  void apply(Model& model) const override { become(model, Phase::serving); }
  void run(const Model& /*model*/, System& system) const override {
    const int before = in(system).pid();
    const auto reloaded = system.await<std::vector<std::shared_ptr<Instance>>>(
        [&](const auto& done) { system.host().reload(in(system).id(), done); });
    RC_ASSERT(reloaded && in(system).pid() != before);
  }
};

struct Stop : OnInstance {
  void apply(Model& model) const override { become(model, Phase::stopped); }
  void run(const Model& /*model*/, System& system) const override {
    const int pid = in(system).pid();
    system.await<void>([&](const auto& done) {
      in(system).stop(done);
      if (variant == 0) system.call(in(system), "answer");
    });
    RC_ASSERT(pid == 0 || !is_running(pid));
  }
};

std::ptrdiff_t open_descriptors() { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); }

TEST(HostModel, EveryCallEndsOnceAndTruthfullyAndNothingIsLeft) {
  const DataFolder data;
  for (const std::string& dialect : kDialects) {
    data.add(dialect, dialect,
             {"sh", "-c", R"(exec "$0" "$1" "$2" 2>>"$3")", program("plugboard-mock"), dialect,
              data.write("script.jsonc", std::string(kScript)), (data.path() / "record").string()},
             std::string(dialect == "ora" ? "kind = 'agent'\n" : "") + "[restart]\nmax = 0\n");
  }
  const auto children = [] { return read_file("/proc/thread-self/children"); };
  const auto property = [&] {
    const auto before = std::pair(open_descriptors(), children());
    {
      System system(data);
      rc::state::check(Model(), system,
                       rc::state::gen::execOneOfWithArgs<Start, Activate, Call, BeginCall, BeginCall, Cancel, Crash,
                                                         Reload, Stop>());
      system.shut_down_and_audit();
    }
    RC_ASSERT(std::pair(open_descriptors(), children()) == before);
  };
  // Fewer and shorter than the other properties, since each starts processes.
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(),
                                                rc::detail::TestParams{.seed = 1, .maxSuccess = 60, .maxSize = 40});
  std::ostringstream report;
  printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace
}  // namespace plugboard::test
