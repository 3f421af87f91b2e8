#include "plugboard/sdk/core.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/process/environment.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/wire/envelope.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::sdk {
namespace {

namespace codes = wire::error_codes;

constexpr std::size_t kMaxRunning = 64;
constexpr std::size_t kMaxWaiting = 1024;

Ending internal_error(std::string message) {
  return {Ending::Kind::error, {}, std::move(message), codes::kInternalError};
}

// Work that has no value to give.
std::function<Ending()> without_value(std::function<void()> work) {
  return [work = std::move(work)] {
    work();
    return Ending();
  };
}

// Nothing for an unknown outcome.
std::optional<Ending> ending_of(const std::function<Ending()>& work, Context& plugin) {
  try {
    return work();
  } catch (const OutcomeUnknown& unknown) {
    plugin.log(LogLevel::error, fmt::format("exiting, since the outcome of a call is unknown: {}", unknown.what()));
    return std::nullopt;
  } catch (const ToolFailure& failure) {
    return Ending{Ending::Kind::tool_failure, failure.data, failure.what(), failure.code};
  } catch (const HostError& error) {
    return Ending{Ending::Kind::error, error.data, error.what(), codes::kInternalError};
  } catch (const Error& error) {
    return Ending{Ending::Kind::error, error.data, error.what(), error.code};
  } catch (const std::exception& error) {
    return internal_error(error.what());
  } catch (...) {
    return internal_error("the handler threw something that is no std::exception");
  }
}

}  // namespace

std::optional<std::string> Call::credential(const std::string& name) const {
  if (!context.is_object()) return std::nullopt;
  const Json found = context.value("credentials", Json::object()).value(name, Json());
  if (!found.is_string()) return std::nullopt;
  return found.get<std::string>();
}

Json Call::ask_host(const std::string& method, Json params) const {
  if (context.contains("invoke_id")) params["context"]["invoke_id"] = context["invoke_id"];
  return plugin.ask_host(method, params);
}

Core::Core(const Definition& definition, HostLink& link)
    : definition_(definition),
      link_(link),
      identity_{definition.info.name, std::filesystem::current_path()},
      pool_([&link](std::function<void()> work) { link.post(std::move(work)); }) {}

void Core::call(const RegisteredTool& tool, wire::JsonView arguments, wire::JsonView context, EndingHandler on_ended) {
  call(tool, arguments, context, {}, std::move(on_ended));
}

void Core::call(const RegisteredTool& tool, wire::JsonView arguments, wire::JsonView context,
                const CallControl& control, EndingHandler on_ended) {
  auto work = [this, &tool, control, given = std::string(arguments.raw()), from_host = std::string(context.raw())] {
    Json checked;
    try {
      checked = tool.checked(to_tree(wire::JsonView(given)));
    } catch (const InvalidArguments& problem) {
      if (definition_.refuse) definition_.refuse(problem);
      throw;
    }
    return run_handler(tool.handler, std::move(checked), to_tree(wire::JsonView(from_host)), control);
  };
  // A queue is known by the address of what its calls have in common.
  const void* queue = nullptr;
  if (definition_.info.one_at_a_time) {
    queue = this;
  } else if (tool.one_at_a_time) {
    queue = &tool;
  }
  submit({std::move(work), std::move(on_ended), queue, control.cancel});
}

void Core::cancel(const CallControl& control) {
  const auto waiting = std::ranges::find(waiting_, control.cancel, &Job::cancel);
  if (waiting == waiting_.end()) {
    // On another thread, as in `signal_shutdown`.
    return start({without_value([source = control.cancel]() mutable { source.request_stop(); }),
                  [](const Ending& /*ending*/) {}});
  }
  const Job job = std::move(*waiting);
  waiting_.erase(waiting);
  job.on_ended({Ending::Kind::error, {}, "the call was cancelled", codes::kCancelled});
}

bool Core::call_handler(const std::string& method, wire::JsonView params, EndingHandler on_ended) {
  std::unique_lock lock(mutex_);
  const auto found = handlers_.find(method);
  if (found == handlers_.end()) return false;
  const auto work = [this, handler = found->second, given = std::string(params.raw_or("{}"))] {
    return run_handler(handler, to_tree(wire::JsonView(given)), {});
  };
  lock.unlock();
  submit({work, std::move(on_ended)});
  return true;
}

void Core::activate(EndingHandler on_ended) {
  submit({without_value([this] { activate_once(); }), std::move(on_ended)});
}

void Core::submit(Job job) {
  if (waiting_.size() >= kMaxWaiting)
    return job.on_ended(internal_error(fmt::format("the plugin is busy: {} calls are waiting", kMaxWaiting)));
  waiting_.push_back(std::move(job));
  start_waiting_jobs();
}

void Core::start_waiting_jobs() {
  while (running_.size() < kMaxRunning) {
    const auto next =
        std::ranges::find_if(waiting_, [this](const Job& job) { return !busy_queues_.contains(job.queue); });
    if (next == waiting_.end()) break;
    Job job = std::move(*next);
    waiting_.erase(next);
    start(std::move(job));
  }
  if (running_.empty() && when_idle_) std::exchange(when_idle_, nullptr)();
}

void Core::start(Job job) {
  if (job.queue) busy_queues_.insert(job.queue);
  const auto running = running_.insert(running_.end(), std::move(job));
  pool_.run([this, running] { running->ending = ending_of(running->work, *this); },
            [this, running](std::error_code no_thread) { finish(running, no_thread); });
}

void Core::finish(std::list<Job>::iterator running, std::error_code no_thread) {
  Job job = std::move(*running);
  running_.erase(running);
  busy_queues_.erase(job.queue);
  if (no_thread) job.ending = internal_error("cannot start a thread: " + no_thread.message());
  if (job.ending) {
    job.on_ended(std::move(*job.ending));
  } else {
    link_.leave_unanswered();
  }
  start_waiting_jobs();
}

Ending Core::run_handler(const Handler& handler, Json arguments, Json context, const CallControl& control) {
  if (!context.is_object()) context = Json::object();
  Json& credentials = context["credentials"];
  if (!credentials.is_object()) credentials = Json::object();
  for (const Credential& declared : definition_.info.credentials) {
    if (const auto value = process::variable(declared.name.c_str())) credentials.emplace(declared.name, *value);
  }
  conceal(credentials);
  activate_once();
  Call call(*this, std::move(arguments), std::move(context));
  call.cancel_signal = control.cancel.get_token();
  if (control.report_progress) call.report_progress = control.report_progress;
  Json value = handler(call);
  return {Ending::Kind::value, std::move(value), std::move(call.text)};
}

void Core::conceal(const Json& credentials) {
  const std::lock_guard lock(mutex_);
  for (const Json& secret : credentials) {
    if (secret.is_string()) secrets_.conceal(secret.get<std::string>());
  }
}

void Core::activate_once() {
  const std::lock_guard lock(activation_mutex_);
  if (!is_active_ && definition_.activate) definition_.activate(*this);
  is_active_ = true;
}

// On another thread, since the author's stop callbacks may wait for this one, and past the limit of running calls.
void Core::signal_shutdown() {
  start({without_value([this] { shutdown_.request_stop(); }), [](const Ending& /*ending*/) {}});
}

void Core::clean_up(std::function<void()> done) {
  signal_shutdown();
  for (const Job& job : std::exchange(waiting_, {}))
    job.on_ended({Ending::Kind::error, {}, "the plugin is stopping", codes::kCancelled});
  when_idle_ = [this, done = std::move(done)] {
    start({without_value([this] { deactivate(); }), [done](const Ending& /*ending*/) { done(); }});
  };
  start_waiting_jobs();
}

// One that fails must not keep the others from running.
void Core::deactivate() {
  std::unique_lock lock(mutex_);
  std::vector<std::function<void()>> steps = std::exchange(subscriptions_, {});
  lock.unlock();
  if (is_active_ && definition_.deactivate) steps.push_back(definition_.deactivate);
  for (; !steps.empty(); steps.pop_back()) {
    const auto ending = ending_of(without_value(steps.back()), *this);
    if (ending && ending->text) log(LogLevel::error, "while deactivating: " + *ending->text);
  }
}

void Core::log(LogLevel level, std::string_view message) {
  constexpr const char* kNames[] = {"debug", "info", "warn", "error"};
  const std::lock_guard lock(mutex_);
  link_.write_log(
      fmt::format("[plugin:{}] {}\n", kNames[static_cast<int>(level)], secrets_.redacted(std::string(message))));
}

void Core::subscribe(std::function<void()> dispose) {
  const std::lock_guard lock(mutex_);
  subscriptions_.push_back(std::move(dispose));
}

void Core::register_handler(const std::string& method, Handler handler) {
  if (method.starts_with("$/") || definition_.find(method))
    throw std::invalid_argument("the method " + wire::quote(method) + " is taken");
  const std::lock_guard lock(mutex_);
  handlers_.insert_or_assign(method, std::move(handler));
}

}  // namespace plugboard::sdk
