// A plugin whose handlers do all that an author might get wrong.
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <mutex>

#include <plugboard/sdk/cli.hpp>

#include "support/latch.hpp"

using namespace plugboard::sdk;

namespace {

struct Point {
  int x;
  std::vector<std::string> tags;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, x, tags)

void add_tools(Plugin& plugin, plugboard::test::Latch& two_calls) {
  const auto add = [&](const char* name, Handler handler, std::vector<Parameter> parameters = {}) {
    plugin.add({name, "A test tool", std::move(parameters), std::move(handler)});
  };
  add("noisy", [](Call&) {
    std::puts("stray printf");
    std::cout << "stray cout" << '\n' << std::flush;
    return std::system("echo stray child; cat");  // NOLINT(bugprone-command-processor): as careless plugins do.
  });
  add("meet", [&](Call&) {
    two_calls.arrive_and_wait();
    return "met";
  });
  add("linger", [](Call& call) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    call.plugin.log(LogLevel::info, "lingering");
    std::condition_variable_any().wait(lock, call.plugin.shutdown_signal(), [] { return false; });
    return "stopped";
  });
  add("plod", [](Call& call) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    for (const double done : {1, 1, 2}) call.report_progress(done, 3);
    std::condition_variable_any().wait(lock, call.cancel_signal, [] { return false; });
    call.plugin.log(LogLevel::info, "plodded to a halt");
    return "halted";
  });
  add("typed", [](Call& call) { return Json{{"point", call.decode<Point>()}, {"unit", call.arguments["unit"]}}; },
      {{"x", Type::integer, "X"},
       {"tags", Type::array, "Tags"},
       {"unit", Type::string, "Unit", false, "m", {"m", "ft"}}});
  add("secret", [](Call& call) {
    call.plugin.log(LogLevel::info, "using " + call.credential("API_KEY").value_or("none"));
    return call.credential("API_KEY").value_or("none");
  });
  add("garbled", [](Call&) { return "\x1b[31m\xff"; });
  add("crlf", [](Call&) { return "one\r\ntwo"; });
  add("throws", [](Call&) -> Json { throw std::logic_error("boom"); });
  add("fails", [](Call&) -> Json { throw ToolFailure("no such city"); });
  add("unsure", [](Call&) -> Json { throw OutcomeUnknown("the payment may have gone through"); });
  add("asks", [](Call& call) {
    return call.ask_host(call.get<std::string>("method"), call.arguments.value("params", Json::object()));
  });
  add("tells", [](Call& call) { return call.plugin.notify("progress", {{"done", 1}}); });

  const Handler large = [](Call& call) { return std::string(call.get<std::size_t>("bytes"), 'x'); };
  using enum FileTransport::Mode;
  for (const auto& [name, transport] : {std::pair<const char*, FileTransport>{"large", {}},
                                        {"inline", {never}},
                                        {"filed", {always, 0, ".", "mine-"}},
                                        {"small_file", {threshold, 200}}}) {
    plugin.add({.name = name, .description = "Many x", .handler = large, .file_transport = transport});
  }
  plugin.add({.name = "shaped",
              .description = "Breaks its schema",
              .handler = [](Call&) { return Json{{"n", "text"}}; },
              .output_schema = R"({"type": "object", "properties": {"n": {"type": "integer"}}})"_json});
}

// The file has {NAME: {input?, output?}}. Each tool returns its arguments.
void add_tools_from(Plugin& plugin, const char* file) {
  const Json tools = Json::parse(std::ifstream(file));
  for (const auto& [name, schemas] : tools.items()) {
    plugin.add({.name = name,
                .description = "A test tool",
                .handler = [](Call& call) { return call.arguments; },
                .input_schema = schemas.value("input", Json()),
                .output_schema = schemas.value("output", Json())});
  }
}

void add_commands(CLI::App& app, int& count) {
  app.add_flag("-c,--count", count, "Counts");
  app.add_subcommand("show", "Prints the count")->callback([&] {
    static int runs = 0;
    std::printf("count=%d runs=%d\n", count, ++runs);
  });
  app.add_subcommand("quit", "Exits")->callback([] {
    std::cerr << "no disk\nsecond line\n";
    std::exit(3);
  });
}

}  // namespace

int main(int argc, char** argv) {
  Plugin plugin({.name = "awkward", .credentials = {{"API_KEY", "A key"}}, .host_capabilities = {"storage"}});
  std::cout << "stray banner" << '\n' << std::flush;
  plugboard::test::Latch two_calls(2);
  add_tools(plugin, two_calls);
  if (const char* file = std::getenv("MORE_TOOLS")) add_tools_from(plugin, file);
  CLI::App app("Counts", "counter");
  int count = 0;
  add_commands(app, count);
  plugin.add(cli_tool("counter", "Counts", app));

  plugin.on_activate([](Context& context) {
    if (std::getenv("FAIL_ACTIVATION")) throw std::runtime_error("no database");
    for (const char* name : {"first", "second"})
      context.subscribe([&context, name] { context.log(LogLevel::info, std::string("disposed ") + name); });
    context.register_handler("whoami", [](Call& call) {
      return Json{call.plugin.identity().extension_id, call.plugin.identity().storage_path};
    });
  });
  plugin.on_deactivate([] { std::fputs("deactivated\n", stderr); });
  return plugin.run(argc, argv);
}
