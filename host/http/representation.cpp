#include "plugboard/http/representation.hpp"

#include <fmt/chrono.h>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http {
namespace {

using wire::ArrayWriter;
using wire::ObjectWriter;

std::string string_if_any(const std::string& text) { return text.empty() ? "" : wire::json_string(text); }

std::string timestamp(std::chrono::system_clock::time_point time) {
  const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(static_cast<std::time_t>(milliseconds / 1000)),
                     milliseconds % 1000);
}

std::string finish_with_details(ObjectWriter& error, const Failure& failure) {
  if (failure.outcome) error.string("outcome", to_string(*failure.outcome));
  return error.json("rpc", failure.rpc).json("details", failure.details).finish();
}

std::string metadata(const dialects::Manifest& plugin) {
  if (!plugin.agent) return R"({"type":"workbench"})";
  const auto& [cli, display_name, description] = *plugin.agent;
  return ObjectWriter()
      .string("type", "agent")
      .string("cli", cli)
      .string("displayName", display_name)
      .json("description", description ? wire::json_string(*description) : "null")
      .finish();
}

// Clients of a stream expect a JSON-RPC code here, so the code of the REST error goes in "reason".
std::string line(const runtime::Error& error) {
  ObjectWriter json;
  json.integer("code", error.code()).string("message", error.message()).string("reason", error.failure.code);
  // "message" is then the agent's own, which may be only "Internal error".
  if (!error.failure.rpc.empty()) json.string("explanation", error.failure.message);
  return ObjectWriter().string("type", "error").json("error", finish_with_details(json, error.failure)).finish();
}

std::string line(const runtime::Notification& sent) {
  return ObjectWriter()
      .string("type", "notification")
      .string("method", sent.method)
      .json("params", sent.params)
      .finish();
}

std::string line(const runtime::StateChange& change) {
  return ObjectWriter()
      .string("type", "state")
      .string("status", to_string(change.state))
      .json("restarts", change.restarts > 0 ? std::to_string(change.restarts) : "")
      .json("error", change.failure ? to_json(*change.failure) : "")
      .finish();
}

std::string line(const runtime::ForwardedTurnEvent& turn) {
  return ObjectWriter()
      .string("type", "turn")
      .string("agentSessionId", turn.session_id)
      .json("event", dialects::to_json(turn.event))
      .json("turnId", string_if_any(turn.turn_id))
      .finish();
}

std::string line(const runtime::PermissionDecided& decided) {
  return ObjectWriter()
      .string("type", "permission_decided")
      .string("agentSessionId", decided.session_id)
      .string("permissionId", decided.permission_id)
      .string("reason", decided.reason)
      .json("outcome", decided.outcome)
      .json("permission", decided.permission)
      .json("turnId", string_if_any(decided.turn_id))
      .finish();
}

}  // namespace

std::string to_json(const Failure& failure) {
  ObjectWriter json;
  return finish_with_details(json.string("code", failure.code).string("message", failure.message), failure);
}

std::string to_json(const std::vector<dialects::Manifest>& plugins) {
  ArrayWriter list;
  for (const dialects::Manifest& plugin : plugins) {
    list.json(ObjectWriter()
                  .string("id", plugin.id)
                  .string("displayName", plugin.display_name)
                  .string("kind", plugin.kind)
                  .string("version", plugin.version)
                  .json("metadata", metadata(plugin))
                  .finish());
  }
  return list.finish();
}

std::string to_json(const runtime::Scan& scan) {
  ArrayWriter problems;
  for (const auto& [path, message] : scan.problems) {
    problems.json(ObjectWriter().string("path", path.string()).string("message", message).finish());
  }
  ArrayWriter dormant;
  for (const dialects::Manifest& plugin : scan.dormant) {
    dormant.json(ObjectWriter()
                     .string("id", plugin.id)
                     .string("path", plugin.folder.string())
                     .string("reason", *plugin.dormant)
                     .finish());
  }
  return ObjectWriter()
      .json("plugins", to_json(scan.plugins))
      .json("problems", problems.finish())
      .json("dormant", scan.dormant.empty() ? "" : dormant.finish())
      .finish();
}

std::string to_json(const runtime::Instance& instance) {
  ObjectWriter json;
  json.string("instanceId", instance.id()).string("status", to_string(instance.state()));
  json.string("pluginId", instance.manifest().id).string("dialect", instance.manifest().dialect->name);
  json.integer("restarts", instance.restarts());
  if (instance.pid() != 0) json.integer("pid", instance.pid());
  return json.json("error", instance.failure() ? to_json(*instance.failure()) : "").finish();
}

std::string to_json(const runtime::DetachedTurn& turn) {
  const auto* const completed = std::get_if<runtime::Completed>(turn.ending());
  const auto* const error = std::get_if<runtime::Error>(turn.ending());
  ObjectWriter json;
  json.string("turnId", turn.facts().id).string("agentSessionId", turn.facts().session_id);
  if (completed) json.string("status", "completed").string("stopReason", completed->stop_reason);
  if (error) json.string("status", "failed").json("error", to_json(error->failure));
  if (!turn.ending()) json.string("status", "open");
  json.json("prompt", turn.facts().prompt).integer("lines", static_cast<std::int64_t>(count_lines(turn)));
  json.string("startedAt", timestamp(turn.facts().started_at));
  if (turn.ended_at()) json.string("endedAt", timestamp(*turn.ended_at()));
  return json.finish();
}

std::string to_json(const dialects::WaitingPermission& waiting) {
  return ObjectWriter()
      .string("permissionId", waiting.permission_id)
      .string("agentSessionId", waiting.session_id)
      .json("turnId", string_if_any(waiting.turn_id))
      .json("permission", waiting.permission)
      .string("askedAt", timestamp(waiting.asked_at))
      .finish();
}

std::uint64_t count_lines(const runtime::DetachedTurn& turn) {
  const bool has_end_line = std::get_if<runtime::Completed>(turn.ending()) != nullptr;
  return turn.count_events() + (has_end_line ? 1 : 0);
}

void append_lines(std::string& out, const runtime::TurnEvent& event) {
  if (const auto* error = std::get_if<runtime::Error>(&event)) {
    out.append(line(*error)).append("\n");
    return;
  }
  out.append(R"({"type":"data","data":)").append(dialects::to_json(event)).append("}\n");
  if (dialects::ends_turn(event)) out.append(kEndLine);
}

void append_lines(std::string& out, const runtime::InstanceEvent& event) {
  out.append(std::visit([](const auto& each) { return line(each); }, event)).append("\n");
}

std::string gap_line(std::uint64_t dropped_events) {
  return ObjectWriter().string("type", "gap").integer("dropped", static_cast<std::int64_t>(dropped_events)).finish() +
         '\n';
}

}  // namespace plugboard::http
