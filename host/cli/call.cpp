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

}  // namespace

int call(runtime::HostOptions options, const CallArguments& arguments) {
  const std::string params = argument_or_stdin(arguments.params);
  if (const auto finding = params.empty() ? std::nullopt : wire::scan(params)) {
    return complain("the params cannot be read: " + rpc::describe(*finding), kCouldNotRun);
  }
  OneJob job(std::move(options));
  return job.run(arguments.plugin, [&](runtime::Instance& instance) {
    const bool is_tool = instance.has_tools() && !arguments.as_method;
    if (arguments.method.empty()) return print_tools(instance);
    const auto reply = job.wait<Reply>([&](const auto& done, const auto& handle) {
      if (!is_tool) return instance.call_method(arguments.method, params, handle, done);
      instance.call_tool({arguments.method, params.empty() ? "{}" : params, "", handle}, done);
    });
    if (!reply) return OneJob::report(reply.failure());
    process::print(fmt::format("{}\n", wire::compact(reply->result)));
    return is_tool && instance.is_tool_failure(reply->result) ? kFailed : 0;
  });
}

}  // namespace plugboard::cli
