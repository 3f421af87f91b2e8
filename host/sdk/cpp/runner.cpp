#include "plugboard/sdk/runner.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>

#include <fmt/core.h>

#include "plugboard/process/environment.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::sdk {
namespace {

using namespace std::chrono_literals;
namespace codes = wire::error_codes;

constexpr std::size_t kMaxThreads = 64;
constexpr std::size_t kMaxWaiting = 1024;
// After the end of stdin, calls are finished, as a shell's pipe expects. They are asked to stop only when a host that
// has closed it on purpose is about to lose patience.
constexpr auto kTimeToSignal = 4s;
constexpr auto kTimeToFinish = 60s;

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
    return Ending{Ending::Kind::error, {}, error.what(), codes::kInternalError};
  } catch (...) {
    return Ending{
        Ending::Kind::error, {}, "the handler threw something that is no std::exception", codes::kInternalError};
  }
}

}  // namespace

std::string Ending::error() const {
  return wire::error_object(code, text.value_or(""), value.is_null() ? "" : to_text(value));
}

Runner::EndingHandler plain_answer(Server& server, const wire::Envelope& request) {
  return [&server, id = std::string(request.id.raw())](const Ending& ending) {
    ending.kind == Ending::Kind::value ? server.respond(id, to_text(ending.value))
                                       : server.respond_error(id, ending.error());
  };
}

Runner::Runner(EventLoop& loop, Server& server, const Definition& definition)
    : loop_(loop),
      server_(server),
      definition_(definition),
      identity_{definition.info.name, std::filesystem::current_path()},
      shutdown_timer_(loop) {}

void Runner::call(const RegisteredTool& tool, wire::JsonView arguments, wire::JsonView context,
                  EndingHandler on_ended) {
  const auto work = [this, &tool, given = std::string(arguments.raw()), from_host = std::string(context.raw())] {
    Json checked;
    try {
      checked = tool.checked(to_tree(wire::JsonView(given)));
    } catch (const InvalidArguments& problem) {
      if (definition_.refuse) definition_.refuse(problem);
      throw;
    }
    return run_handler(tool.handler, std::move(checked), to_tree(wire::JsonView(from_host)));
  };
  const void* const own_queue = tool.one_at_a_time ? &tool : nullptr;
  submit({work, std::move(on_ended), definition_.info.one_at_a_time ? this : own_queue});
}

bool Runner::call_handler(const std::string& method, wire::JsonView params, EndingHandler on_ended) {
  std::unique_lock lock(shared_);
  const auto found = handlers_.find(method);
  if (found == handlers_.end()) return false;
  const auto work = [this, handler = found->second, given = std::string(params.raw_or("{}"))] {
    return run_handler(handler, to_tree(wire::JsonView(given)), {});
  };
  lock.unlock();
  submit({work, std::move(on_ended)});
  return true;
}

void Runner::activate(EndingHandler on_ended) {
  submit({[this] {
            activate_once();
            return Ending();
          },
          std::move(on_ended)});
}

void Runner::submit(Job job) {
  if (waiting_.size() >= kMaxWaiting) {
    return job.on_ended({Ending::Kind::error,
                         {},
                         fmt::format("the plugin is busy: {} calls are waiting", kMaxWaiting),
                         codes::kInternalError});
  }
  waiting_.push_back(std::move(job));
  start_waiting_jobs();
}

void Runner::start_waiting_jobs() {
  while (running_.size() < kMaxThreads) {
    const auto next =
        std::ranges::find_if(waiting_, [this](const Job& job) { return !busy_queues_.contains(job.queue); });
    if (next == waiting_.end()) break;
    Job job = std::move(*next);
    waiting_.erase(next);
    start(std::move(job));
  }
  if (running_.empty() && when_idle_) std::exchange(when_idle_, nullptr)();
}

void Runner::start(Job job) {
  if (job.queue) busy_queues_.insert(job.queue);
  const auto thread = running_.emplace(running_.end());
  const auto finish = [this, thread, queue = job.queue, on_ended = job.on_ended](std::optional<Ending> ending) {
    if (thread->joinable()) thread->join();
    running_.erase(thread);
    busy_queues_.erase(queue);
    ending ? on_ended(std::move(*ending)) : server_.leave_unanswered();
    start_waiting_jobs();
  };
  const auto report = [this, finish](std::optional<Ending> ending) {
    process::post(loop_, [finish, ending = std::move(ending)]() mutable { finish(std::move(ending)); });
  };
  try {
    *thread = std::thread([this, report, work = std::move(job.work)] { report(ending_of(work, *this)); });
  } catch (const std::system_error& error) {
    report(
        Ending{Ending::Kind::error, {}, fmt::format("cannot start a thread: {}", error.what()), codes::kInternalError});
  }
}

Ending Runner::run_handler(const Handler& handler, Json arguments, Json context) {
  if (!context.is_object()) context = Json::object();
  Json& credentials = context["credentials"];
  if (!credentials.is_object()) credentials = Json::object();
  for (const Credential& declared : definition_.info.credentials) {
    if (const auto value = process::variable(declared.name.c_str())) credentials.emplace(declared.name, *value);
  }
  for (const std::lock_guard lock(shared_); const Json& secret : credentials) {
    if (secret.is_string()) secrets_.conceal(secret.get<std::string>());
  }
  activate_once();
  Call call(*this, std::move(arguments), std::move(context));
  Json value = handler(call);
  return {Ending::Kind::value, std::move(value), std::move(call.text)};
}

void Runner::activate_once() {
  const std::lock_guard lock(activation_);
  if (!is_active_ && definition_.activate) definition_.activate(*this);
  is_active_ = true;
}

int Runner::serve() {
  const auto on_input_ended = [this] {
    fail_requests();
    shutdown_timer_.start(kTimeToSignal, [this] { signal_shutdown(); });
  };
  const int status =
      server_.run({on_input_ended, [this](std::function<void()> done) { clean_up(std::move(done)); }, kTimeToFinish});
  if (running_.empty()) return status;
  // A thread cannot be taken from a handler, and must not outlive what `main` owns.
  log(LogLevel::warn, "exiting while a handler is still running");
  std::fflush(nullptr);
  std::_Exit(status);
}

// On a thread, since the author's stop callbacks may wait for the loop.
void Runner::signal_shutdown() {
  start({[this] {
           shutdown_.request_stop();
           return Ending();
         },
         [](const Ending& /*ending*/) {}});
}

void Runner::fail_requests() {
  host_is_gone_ = true;
  for (const auto id : std::set(requests_)) server_.connection().abandon(id, {.message = "the host has gone"});
}

void Runner::clean_up(std::function<void()> done) {
  signal_shutdown();
  for (const Job& job : std::exchange(waiting_, {}))
    job.on_ended({Ending::Kind::error, {}, "the plugin is stopping", codes::kCancelled});
  when_idle_ = [this, done = std::move(done)] {
    start({[this] {
             deactivate();
             return Ending();
           },
           [done](const Ending& /*ending*/) { done(); }});
  };
  start_waiting_jobs();
}

// One that fails must not keep the others from running.
void Runner::deactivate() {
  std::unique_lock lock(shared_);
  std::vector<std::function<void()>> steps = std::exchange(subscriptions_, {});
  lock.unlock();
  if (is_active_ && definition_.deactivate) steps.push_back(definition_.deactivate);
  for (; !steps.empty(); steps.pop_back()) {
    const auto ending = ending_of(
        [&] {
          steps.back()();
          return Ending();
        },
        *this);
    if (ending && ending->text) log(LogLevel::error, "while deactivating: " + *ending->text);
  }
}

void Runner::log(LogLevel level, std::string_view message) {
  constexpr const char* kNames[] = {"debug", "info", "warn", "error"};
  const std::lock_guard lock(shared_);
  const std::string line =
      fmt::format("[plugin:{}] {}\n", kNames[static_cast<int>(level)], secrets_.redacted(std::string(message)));
  std::fwrite(line.data(), 1, line.size(), stderr);
}

void Runner::subscribe(std::function<void()> dispose) {
  const std::lock_guard lock(shared_);
  subscriptions_.push_back(std::move(dispose));
}

void Runner::register_handler(const std::string& method, Handler handler) {
  if (method.starts_with("$/") || definition_.find(method))
    throw std::invalid_argument("the method " + wire::quote(method) + " is taken");
  const std::lock_guard lock(shared_);
  handlers_.insert_or_assign(method, std::move(handler));
}

// It returns once the message is on its way, and not while the host is far behind.
bool Runner::notify(const std::string& method, const Json& params) {
  if (!can_notify) return false;
  const auto sent = std::make_shared<std::promise<std::optional<Failure>>>();
  auto outcome = sent->get_future();
  process::post(loop_, [this, sent, method, text = params.is_null() ? "" : to_text(params)] {
    const auto failure = server_.connection().notify(method, text);
    if (failure || !server_.is_far_ahead()) return sent->set_value(failure);
    held_notifiers_.emplace_back([sent] { sent->set_value(std::nullopt); });
    server_.when_drained([this] {
      for (const auto& release : std::exchange(held_notifiers_, {})) release();
    });
  });
  if (const auto failure = outcome.get()) throw Error(codes::kInternalError, failure->message);
  return true;
}

Json Runner::ask_host(const std::string& method, const Json& params) {
  const auto answered = std::make_shared<std::promise<Result<Reply>>>();
  auto answer = answered->get_future();
  process::post(loop_, [this, answered, method, text = params.is_null() ? "{}" : to_text(params)] {
    const auto obstacle = host_is_gone_ ? "the host has gone" : obstacle_to_request(method);
    if (obstacle) return answered->set_value(Failure{.message = *obstacle});
    const auto id = std::make_shared<std::optional<rpc::Connection::CallId>>();
    *id = server_.connection().call(method, text, std::nullopt, [this, id, answered](Result<Reply> reply) {
      if (*id) requests_.erase(**id);
      answered->set_value(std::move(reply));
    });
    if (*id) requests_.insert(**id);
  });
  const Result<Reply> reply = answer.get();
  if (reply) return to_tree(wire::JsonView(reply->result));
  const auto [code, data] = wire::JsonView(reply.failure().rpc).pick("code", "data");
  throw HostError(static_cast<int>(code.integer().value_or(codes::kInternalError)), reply.failure().message,
                  to_tree(data));
}

}  // namespace plugboard::sdk
