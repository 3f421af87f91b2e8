#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "plugboard/runtime/generation.hpp"
#include "plugboard/runtime/ids.hpp"
#include "plugboard/runtime/registry.hpp"

// Checking and reloading. Both start candidates: generations that no client sees unless they are swapped in.
namespace plugboard::runtime {
namespace {

// A failed instance has given up its slot under max-instances, and needs one to come back.
Registry::Instances those_that_fit(const Registry::Instances& targets, std::size_t free_slots) {
  Registry::Instances fitting;
  for (const auto& target : targets) {
    if (target->state() == State::failed) {
      if (free_slots == 0) continue;
      --free_slots;
    }
    fitting.push_back(target);
  }
  return fitting;
}

}  // namespace

std::optional<Failure> Registry::begin_trial(const dialects::Manifest& manifest, std::string_view busy_code) {
  if (auto obstacle = obstacle_to_start(manifest)) return obstacle;
  const bool has_begun = trials_.try_emplace(manifest.id).second;
  if (has_begun) return std::nullopt;
  return refusal(FailureKind::busy, busy_code,
                 fmt::format("a check or reload of {} is under way", wire::quote(manifest.id)));
}

void Registry::start_candidates(dialects::Manifest manifest, const std::vector<std::string>& instance_ids,
                                DoneHandler done) {
  const auto shared = std::make_shared<const dialects::Manifest>(std::move(manifest));
  const auto last_failure = std::make_shared<std::optional<Failure>>();
  const auto count_down =
      after_calls(instance_ids.size(), [last_failure, done = std::move(done)] { done(*last_failure); });
  for (const std::string& id : instance_ids) {
    const auto on_started = [self = shared_from_this(), shared, id, last_failure,
                             count_down](const std::optional<Failure>& failure) {
      if (failure) {
        *last_failure = failure;
        self->log({LogLevel::error, "failed", "a candidate failed: " + failure->message, shared->id, id});
      }
      count_down();
    };
    const auto candidate = std::make_shared<Generation>(services(), shared, id);
    trials_[shared->id].push_back(candidate);
    candidate->initialize([candidate, on_started](const std::optional<Failure>& failure) {
      if (failure) return on_started(failure);
      candidate->activate(dialects::ActivateReason::manual_start, on_started);
    });
  }
}

void Registry::end_trial(const std::string& plugin_id, std::function<void()> then) {
  const Candidates left = trials_[plugin_id];
  const auto count_down = after_calls(left.size() + 1, [self = shared_from_this(), plugin_id, then = std::move(then)] {
    self->trials_.erase(plugin_id);
    then();
  });
  for (const auto& candidate : left) candidate->stop(dialects::StopReason::manual_stop, count_down);
  count_down();
}

void Registry::check(dialects::Manifest manifest, CheckHandler on_checked) {
  if (auto obstacle = begin_trial(manifest, "plugin_check_busy"))
    return fail_later(loop_, std::move(on_checked), *obstacle);
  const auto finish = [self = shared_from_this(), id = manifest.id,
                       on_checked = std::move(on_checked)](const std::optional<Failure>& failure) {
    if (failure) return self->end_trial(id, [on_checked, failure] { on_checked(*failure); });
    const dialects::Tools* const tools = self->trials_[id].front()->driver()->tools();
    const Admission admission{id, tools ? tools->catalogue() : "[]"};
    self->end_trial(id, [on_checked, admission] { on_checked(admission); });
  };
  start_candidates(std::move(manifest), {new_id()}, finish);
}

void Registry::reload(dialects::Manifest manifest, Instances targets, ReloadHandler on_reloaded) {
  if (count_busy_replaced() >= options_->max_instances) {
    return fail_later(
        loop_, std::move(on_reloaded),
        refusal(FailureKind::busy, "too_many_instances",
                fmt::format("{} processes (max-instances) that earlier reloads replaced still have calls open",
                            options_->max_instances)));
  }
  if (auto obstacle = begin_trial(manifest, "plugin_reload_busy"))
    return fail_later(loop_, std::move(on_reloaded), *obstacle);
  const auto finish = [self = shared_from_this(), id = manifest.id,
                       on_reloaded = std::move(on_reloaded)](const Result<Instances>& result) {
    self->end_trial(id, [on_reloaded, result] { on_reloaded(result); });
  };
  std::erase_if(targets, [&](const auto& each) {
    return each->manifest().id != manifest.id || each->state() == State::stopping;
  });
  targets = those_that_fit(targets, count_free_slots());
  if (targets.empty()) {
    return start(std::move(manifest), Activation::at_start, [finish](const Result<std::shared_ptr<Instance>>& started) {
      if (!started) return finish(started.failure());
      finish(Instances{*started});
    });
  }
  std::vector<std::string> ids(targets.size());
  std::ranges::transform(targets, ids.begin(), &Instance::id);
  const auto swap = [self = shared_from_this(), id = manifest.id, targets,
                     finish](const std::optional<Failure>& failure) {
    if (failure) return finish(*failure);
    finish(self->swap_in(self->trials_[id], targets));
  };
  start_candidates(std::move(manifest), ids, swap);
}

Result<Registry::Instances> Registry::swap_in(Candidates& candidates, const Instances& targets) {
  for (const auto& candidate : candidates) {
    if (candidate->failure()) return candidate->failure()->with(Outcome::not_started);
  }
  Instances reloaded;
  Failure why_none =
      refusal(FailureKind::wrong_state, failure_codes::kUnavailable, "the instance was stopped during its reload");
  const Candidates all = candidates;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    // A target may have been stopped, or forgotten as long failed, while the candidates started.
    if (!instances_.contains(targets[i]->id()) || targets[i]->state() == State::stopping) continue;
    if (targets[i]->state() == State::failed && count_free_slots() == 0) {
      why_none = too_many_instances();
      continue;
    }
    std::erase(candidates, all[i]);
    targets[i]->replace_generation(all[i]);
    reloaded.push_back(targets[i]);
  }
  if (!reloaded.empty()) return reloaded;
  return why_none;
}

std::size_t Registry::count_busy_replaced() const {
  std::size_t count = 0;
  for (const auto& [id, entry] : instances_)
    count += std::ranges::count_if(entry.instance->replaced_, std::not_fn(&Generation::is_idle));
  return count;
}

}  // namespace plugboard::runtime
