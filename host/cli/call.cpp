#include <fmt/core.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/log.hpp"
#include "plugboard/cli/one_job.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::cli {
namespace {

int print_tools(const runtime::Instance& instance) {
  const auto tools = instance.tools();
  if (!tools) return complain("name a method to call, since " + tools.failure().message, kCouldNotRun);
  process::print(fmt::format("{}\n", *tools));
  return 0;
}

// Empty if there are none.
std::string as_json(const process::Environment& credentials) {
  wire::ObjectWriter json;
  for (const auto& [name, value] : credentials) json.string(name, value);
  return credentials.empty() ? "" : json.finish();
}

}  // namespace

int call(runtime::HostOptions options, const CallArguments& arguments) {
  const std::string params = argument_or_stdin(arguments.params);
  if (const auto finding = params.empty() ? std::nullopt : wire::scan(params)) {
    return complain("the params cannot be read: " + rpc::describe(*finding), kCouldNotRun);
  }
  if (arguments.method.empty() && arguments.as_method) return complain("--method needs a name to call", kCouldNotRun);
  OneJob job(std::move(options));
  return job.run(arguments.plugin, [&](runtime::Instance& instance) {
    const bool is_tool = instance.has_tools() && !arguments.as_method;
    if (!arguments.credentials.empty() && (!is_tool || arguments.method.empty()))
      return complain("--credential applies only to the call of a tool", kCouldNotRun);
    if (arguments.method.empty()) return print_tools(instance);
    const auto reply = job.wait<Reply>([&](const auto& done, const auto& handle) {
      if (!is_tool) return instance.call_method(arguments.method, params, handle, done);
      instance.call_tool({arguments.method, params.empty() ? "{}" : params, as_json(arguments.credentials), handle},
                         done);
    });
    if (!reply) return OneJob::report(reply.failure());
    process::print(fmt::format("{}\n", wire::compact(reply->result)));
    return is_tool && instance.is_tool_failure(reply->result) ? kFailed : 0;
  });
}

}  // namespace plugboard::cli
