#include "plugboard/conformance/rules/host/host_probe.hpp"

#include <fmt/core.h>

#include "plugboard/conformance/rules/host/port.hpp"
#include "plugboard/process/scripts.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {

using transcript::Side;
using wire::JsonView;

JsonView HostProbe::Exchange::json() const { return wire::view_if_valid(call->body); }

Verdict HostProbe::Exchange::failure() const {
  if (call->status == 0) return fail(fmt::format("it gave no answer to {}: {}", what, call->error));
  return fail(fmt::format("it answered {} with {} {}", what, call->status, wire::printable(call->body, 400)));
}

// Every server runs a plugin's `main` under ORA_BUN_PATH, which here takes it for a script of ours.
void HostProbe::add(const std::string& id, const Mock& mock) {
  const auto command = mock_command("ora-ipc", id, mock.script, mock.faults);
  write_file("data/plugins/" + id + "/main.js",
             process::script_for(mock.is_recorded ? recorded("ora-ipc", id, command) : command));
  write_file("data/plugins/" + id + "/package.json",
             fmt::format(R"({{"version":"1.2.3","ora":{{"id":"{}","main":"main.js"{}}}}})", id, mock.manifest));
}

void HostProbe::launch_server() {
  port_ = reserve_port(loop());
  const std::string data = (scratch() / "data").string();
  const std::string port = std::to_string(*port_);
  std::filesystem::create_directories(data + "/plugins");
  launch(target().manifest.command, {{"{data}", data}, {"{port}", port}},
         {{"ORA_DATA_DIR", data},
          {"ORA_HOST", "127.0.0.1"},
          {"ORA_PORT", port},
          {"ORA_BUN_PATH", write_program("bun", process::script_of_interpreter())}});
  std::shared_ptr<HttpCall> call;
  const auto is_listening = [&] {
    if (!call || (call->is_over && call->status == 0))
      call = HttpCall::send(loop(), *port_, "GET", "/api/plugins", "", {});
    return call->status != 0;
  };
  const Duration limit = kStartPatience * options().timeout;
  poll_until([&] { return is_listening() || exit(); }, limit);
  if (call->status == 0) throw gave_up("answering on the port in ORA_PORT", limit);
  is_listening_ = true;
}

HostProbe::Exchange HostProbe::begin(const std::string& path, const Body& body, const Headers& headers) {
  if (!is_launched()) launch_server();
  const std::string_view method = body ? "POST" : "GET";
  const std::string what =
      fmt::format("{} /api/plugins{}{}", method, path, body ? " " + wire::printable(*body, 100) : "");
  note(Side::host, what);
  return unfinished_.emplace_back(
      Exchange{what, HttpCall::send(loop(), *port_, method, "/api/plugins" + path, body.value_or(""), headers)});
}

void HostProbe::wait_until(const std::function<bool()>& done, const std::string& what, int patience) {
  const Duration limit = options().timeout * patience;
  if (!process::run_until(loop(), done, limit)) throw gave_up(what, limit);
}

HostProbe::Exchange HostProbe::finish(Exchange exchange, int patience) {
  const HttpCall& call = *exchange.call;
  wait_until([&] { return call.is_over; }, "finishing its answer to " + exchange.what, patience);
  note(Side::plugin, fmt::format("{} {}{}", call.status, call.body, call.error));
  std::erase_if(unfinished_, [&](const Exchange& each) { return each.call == exchange.call; });
  if (call.status == 0) throw Interrupted{exchange.failure()};
  return exchange;
}

HostProbe::Exchange HostProbe::request(const std::string& path, const Body& body, const Headers& headers) {
  return finish(begin(path, body, headers));
}

HostProbe::Exchange HostProbe::succeed(const std::string& path, const Body& body) {
  Exchange exchange = request(path, body);
  if (!exchange.succeeded()) throw Interrupted{exchange.failure()};
  return exchange;
}

std::string HostProbe::start(const std::string& id) {
  const Exchange started = succeed("", wire::ObjectWriter().string("id", id).finish());
  if (!started.json()["instanceId"].is_string()) throw Interrupted{started.failure()};
  return "/" + started.json()["instanceId"].string();
}

std::string HostProbe::start(const Mock& mock) {
  add("mock", mock);
  return start("mock");
}

HostProbe::Exchange HostProbe::begin_invoke(const std::string& instance, std::string_view method,
                                            std::string_view params) {
  return begin(instance + "/invoke", wire::ObjectWriter().string("method", method).json("params", params).finish());
}

HostProbe::Exchange HostProbe::invoke(const std::string& instance, std::string_view method, std::string_view params) {
  return finish(begin_invoke(instance, method, params));
}

Verdict HostProbe::still_serves(const std::string& instance) {
  const Exchange echoed = invoke(instance, "echo", R"({"still":"here"})");
  return echoed.expect(echoed.json()["result"]["still"].equals("here"));
}

void HostProbe::note(Side side, std::string text) {
  constexpr std::size_t kLongestEntry = 4096;
  text.resize(std::min(text.size(), kLongestEntry));
  entries_.push_back(
      {side, transcript::Entry::Kind::bytes, redactor().text(std::move(text)), to_seconds(Clock::now() - started_)});
  trace(entries_.back());
}

transcript::Transcript HostProbe::transcript() {
  for (const auto& [what, call] : std::exchange(unfinished_, {})) {
    if (call->status != 0) note(Side::plugin, fmt::format("{} {}", call->status, call->body));
  }
  return {&run_context().suite.dialect, std::nullopt, entries_};
}

}  // namespace plugboard::conformance
