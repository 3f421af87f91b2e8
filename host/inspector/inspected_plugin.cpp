#include "plugboard/inspector/inspected_plugin.hpp"

#include <fmt/core.h>

#include "plugboard/inspector/failures.hpp"
#include "plugboard/inspector/manifest_json.hpp"

namespace plugboard::inspector {
namespace {

// Besides a new state or new tools, that is a permission request which comes or goes outside the page's own turn.
bool is_news_for_page(const runtime::InstanceEvent& event) {
  if (const auto* sent = std::get_if<runtime::Notification>(&event)) return sent->method == runtime::kToolsChanged;
  if (const auto* turn = std::get_if<runtime::ForwardedTurnEvent>(&event))
    return std::holds_alternative<runtime::PermissionRequest>(turn->event);
  return true;
}

}  // namespace

InspectedPlugin::InspectedPlugin(runtime::Host& host, TrafficLog& traffic, std::string name,
                                 ManifestReader read_manifest, std::function<void()> on_change)
    : host_(host),
      traffic_(traffic),
      name_(std::move(name)),
      read_manifest_(std::move(read_manifest)),
      on_change_(std::move(on_change)) {}

void InspectedPlugin::restart() { stop(while_alive(weak_from_this(), &InspectedPlugin::start)); }

void InspectedPlugin::pause(std::function<void()> on_stopped) {
  stop(while_alive(weak_from_this(), [on_stopped = std::move(on_stopped)](InspectedPlugin& self) {
    self.traffic_.note("Stopped for a check");
    self.enter(Phase::paused);
    on_stopped();
  }));
}

void InspectedPlugin::note_waiting(std::string message) {
  waiting_ = std::move(message);
  changed();
}

void InspectedPlugin::stop(std::function<void()> on_stopped) {
  if (start_handle_) {
    on_start_given_up_ = std::move(on_stopped);
    enter(Phase::stopping);
    return start_handle_->cancel();
  }
  events_ = nullptr;
  const auto instance = std::exchange(instance_, nullptr);
  if (!instance) return on_stopped();
  enter(Phase::stopping);
  instance->stop(std::move(on_stopped));
}

void InspectedPlugin::start() {
  if (host_.is_shutting_down()) return;
  failure_.reset();
  waiting_.clear();
  first_row_ = traffic_.next_row();
  Result<dialects::Manifest> manifest = read_manifest_();
  manifest_json_ = manifest ? manifest_json(*manifest) : "";
  if (!manifest) return on_started(manifest.failure());

  // A restart by the host would hide the failure that its author is looking for.
  manifest->restart = dialects::RestartPolicy();
  traffic_.set_dialect(*manifest->dialect);
  traffic_.note("Starting " + manifest->display_name);
  enter(Phase::starting);
  start_handle_ = std::make_shared<CallHandle>();
  host_.start(std::move(*manifest), runtime::Activation::at_start, start_handle_,
              while_alive(weak_from_this(), &InspectedPlugin::on_started));
}

void InspectedPlugin::on_started(Result<std::shared_ptr<runtime::Instance>> started) {
  start_handle_ = nullptr;
  if (started) instance_ = std::move(*started);
  if (on_start_given_up_) return stop(std::exchange(on_start_given_up_, nullptr));
  if (instance_) {
    events_ = instance_->events();
    read_events();
  } else {
    fail(started.failure());
  }
  enter(Phase::started);
}

void InspectedPlugin::fail(const Failure& why) {
  failure_ = why;
  traffic_.note("Failed: " + message_without_log(why));
}

void InspectedPlugin::read_events() {
  if (!events_) return;
  while (const auto event = events_->next()) {
    const auto* const change = std::get_if<runtime::StateChange>(&*event);
    if (change && change->failure && !failure_) fail(*change->failure);
    if (is_news_for_page(*event)) changed();
  }
  // A stream that was cut off, for lack of memory, must not hide a later failure.
  if (events_->finished() && instance_->state() == runtime::State::running) events_ = instance_->events();
  if (!events_->finished()) events_->when_ready(while_alive(weak_from_this(), &InspectedPlugin::read_events));
}

void InspectedPlugin::enter(Phase phase) {
  phase_ = phase;
  changed();
}

void InspectedPlugin::changed() {
  ++version_;
  on_change_();
}

std::string_view InspectedPlugin::state() const {
  switch (phase_) {
    case Phase::starting: return "starting";
    case Phase::stopping: return "stopping";
    case Phase::paused: return "paused";
    case Phase::started: break;
  }
  if (failure_) return "failed";
  return instance_->state() == runtime::State::running ? "running" : "stopping";
}

std::string InspectedPlugin::to_json() const {
  wire::ObjectWriter json;
  json.string("name", name_).string("state", state()).json("manifest", manifest_json_);
  json.integer("firstRow", static_cast<std::int64_t>(first_row_)).string("workingFolder", working_folder_.string());
  if (phase_ == Phase::starting && !waiting_.empty()) json.string("waiting", waiting_);
  if (phase_ == Phase::started && failure_) json.json("failure", failure_json(*failure_));
  if (instance_) describe_instance(json);
  return json.finish();
}

void InspectedPlugin::describe_instance(wire::ObjectWriter& json) const {
  wire::ObjectWriter instance;
  instance.string("id", instance_->id()).integer("pid", instance_->pid()).json("terms", instance_->agreed_terms());
  instance.boolean("isAgent", instance_->has_agent());
  if (const auto tools = instance_->tools()) instance.json("tools", *tools);
  if (const auto declared = instance_->credential_names()) {
    wire::ArrayWriter names;
    for (const std::string& name : *declared) names.string(name);
    instance.json("credentials", names.finish());
  }
  json.json("instance", instance.finish());
}

}  // namespace plugboard::inspector
