#include <algorithm>

#include <fmt/core.h>

#include "plugboard/runtime/host.hpp"

// Checking and reloading. Both start a candidate, which no client sees unless it is swapped in.
namespace plugboard::runtime {

using InstancePtr = std::shared_ptr<Instance>;

Result<Host::Trial> Host::begin_trial(const std::string& id, std::string_view busy_code) {
  auto manifest = find_plugin(id);
  std::vector<InstancePtr> targets = instances();
  if (const auto instance = find_instance(id); instance && !manifest) {
    manifest = find_plugin((*instance)->manifest().id);
    targets = {*instance};
  }
  if (!manifest) return manifest.failure();
  if (!on_trial_.insert(manifest->id).second) {
    return refusal(FailureKind::busy, busy_code,
                   fmt::format("a check or reload of {} is under way", wire::quote(manifest->id)));
  }
  std::erase_if(targets, [&](const InstancePtr& each) {
    return each->manifest().id != manifest->id || each->state() == State::stopping;
  });
  return Trial{std::move(*manifest), std::move(targets)};
}

void Host::check(const std::string& id, CheckHandler on_checked) {
  auto trial = begin_trial(id, "plugin_check_busy");
  if (!trial) return fail_later(loop_, std::move(on_checked), trial.failure());
  const auto finish = [end = while_alive(std::weak_ptr(alive_), &Host::end_trial), plugin_id = trial->manifest.id,
                       on_checked = std::move(on_checked)](Result<Admission> result) {
    end(plugin_id);
    on_checked(std::move(result));
  };
  launch(std::move(trial->manifest), Activation::at_start, [finish](const Result<InstancePtr>& candidate) {
    if (!candidate) return finish(candidate.failure());
    const auto tools = (*candidate)->tools();
    const Admission admission{(*candidate)->manifest().id, tools ? *tools : "[]"};
    (*candidate)->stop([finish, admission] { finish(admission); });
  });
}

void Host::reload(const std::string& id, ReloadHandler on_reloaded) {
  auto trial = begin_trial(id, "plugin_reload_busy");
  if (!trial) return fail_later(loop_, std::move(on_reloaded), trial.failure());
  const std::size_t count = std::max<std::size_t>(trial->targets.size(), 1);
  const auto candidates = std::make_shared<std::vector<Result<InstancePtr>>>();
  const auto count_down = after_calls(
      count, [weak = std::weak_ptr(alive_), trial = *trial, candidates, on_reloaded = std::move(on_reloaded)] {
        const auto self = weak.lock();
        if (self) self->end_trial(trial.manifest.id);
        on_reloaded(self ? self->swap_in(trial, *candidates)
                         : refusal(FailureKind::wrong_state, failure_codes::kStopping, "the host is gone"));
      });
  for (std::size_t i = 0; i < count; ++i) {
    launch(trial->manifest, Activation::at_start, [candidates, count_down](Result<InstancePtr> candidate) {
      candidates->push_back(std::move(candidate));
      count_down();
    });
  }
}

Result<std::vector<InstancePtr>> Host::swap_in(const Trial& trial, const std::vector<Result<InstancePtr>>& candidates) {
  std::optional<Failure> failure;
  for (const auto& candidate : candidates) {
    if (!candidate) failure = candidate.failure();
    if (candidate && (*candidate)->state() != State::running) failure = (*candidate)->unavailable();
  }
  if (!failure && trial.targets.empty()) {
    admit(**candidates.front());
    return std::vector{*candidates.front()};
  }
  std::vector<InstancePtr> reloaded;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    // A target may have been stopped, or forgotten as long failed, while the candidates started.
    if (!failure && instances_.contains(trial.targets[i]->id()) && trial.targets[i]->state() != State::stopping) {
      reloaded.emplace_back(trial.targets[i])->take_over(**candidates[i]);
    } else if (candidates[i]) {
      (*candidates[i])->stop([] {});
    }
  }
  if (failure) return *failure;
  if (!reloaded.empty()) return reloaded;
  return refusal(FailureKind::wrong_state, failure_codes::kUnavailable, "the instance was stopped during its reload");
}

}  // namespace plugboard::runtime
