#include <fmt/core.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/log.hpp"
#include "plugboard/cli/one_job.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::cli {

int call(runtime::HostOptions options, const CallArguments& arguments) {
  const std::string params = argument_or_stdin(arguments.params);
  if (const auto finding = params.empty() ? std::nullopt : wire::scan(params)) {
    return complain("the params cannot be read: " + rpc::describe(*finding), kCouldNotRun);
  }
  OneJob job(std::move(options));
  return job.run(arguments.plugin, [&](runtime::Instance& instance) {
    const auto reply = job.await<Reply>([&](auto done) { instance.invoke(arguments.method, params, done); });
    if (!reply) return OneJob::report(reply.failure());
    fmt::print("{}\n", wire::compact(reply->result));
    return 0;
  });
}

}  // namespace plugboard::cli
