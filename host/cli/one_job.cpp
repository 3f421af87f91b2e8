#include "plugboard/cli/one_job.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <fmt/core.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/log.hpp"
#include "plugboard/cli/named_plugin.hpp"
#include "plugboard/dialects/mcp/dialect.hpp"
#include "plugboard/process/blocking_stdio.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/rpc/peer.hpp"

namespace plugboard::cli {
namespace {

// Of all that a host logs, only these are news to someone who waits for one result.
runtime::HostOptions reporting_news(runtime::HostOptions options) {
  options.log = [](const runtime::LogEntry& entry) {
    if (entry.event == runtime::kWaitingEvent)
      complain(fmt::format("plugin {} is {}", wire::quote(entry.plugin_id), entry.message), 0);
    if (entry.event == "warning")
      complain(fmt::format("plugin {}: {}", wire::quote(entry.plugin_id), entry.message), 0);
  };
  return options;
}

std::string_view list_option_in(const runtime::HostOptions& options) {
  if (options.plugin_lists.empty()) return "";
  return options.plugin_lists.front().read == dialects::mcp::read_client_config ? "--mcp-config" : "--runner-toml";
}

}  // namespace

OneJob::OneJob(runtime::HostOptions options)
    : list_option_(list_option_in(options)),
      host_(*loop_, reporting_news(std::move(options))),
      signals_(*loop_, [this](int signal) {
        last_signal_ = signal;
        interrupt_.request_stop();
      }) {}

int OneJob::run(const std::string& plugin, const std::function<int(runtime::Instance&)>& job) {
  auto manifest = find_named_plugin(host_, plugin, [this] {
    if (!list_option_.empty())
      complain(fmt::format("{} has no effect on a plugin that is given as a folder", list_option_), 0);
  });
  if (!manifest) return complain(manifest.failure().message, kCouldNotRun);
  const auto instance = wait<std::shared_ptr<runtime::Instance>>(
      [&](const auto& done) { host_.start(std::move(*manifest), runtime::Activation::at_start, done); });
  int status = 0;
  try {
    // Whatever became of the handshake, the user's own call was never sent.
    status = instance ? job(**instance) : report(instance.failure().with(Outcome::not_started));
  } catch (const process::OutputError& error) {
    status = complain(error.what(), kFailed);
  }

  std::ignore = wait<void>([&](const auto& done) { host_.shut_down(done); });
  return last_signal_ != 0 ? 128 + last_signal_ : status;
}

int OneJob::report(const Failure& failure) {
  const bool is_mistake = failure.kind == FailureKind::bad_request || failure.kind == FailureKind::not_found;
  const std::string outcome = failure.outcome ? fmt::format(", {}", to_string(*failure.outcome)) : "";
  const int status = is_mistake ? kCouldNotRun : kFailed;
  if (failure.log_lines.size() <= 1)
    return complain(fmt::format("{} [{}{}]", failure.message, failure.code, outcome), status);
  // A traceback can be read only with each line on its own.
  const std::string message = boost::erase_first_copy(failure.message, rpc::quote_log_lines(failure.log_lines));
  complain(fmt::format("{} [{}{}]; its last stderr lines:", message, failure.code, outcome), status);
  for (const std::string& line : failure.log_lines) process::print_aside(fmt::format("  {}\n", wire::printable(line)));
  return status;
}

std::string argument_or_stdin(const std::string& argument) {
  std::string text = argument == "-" ? process::read_all_of_stdin() : argument;
  text = wire::without_byte_order_mark(text);
  return text;
}

}  // namespace plugboard::cli
