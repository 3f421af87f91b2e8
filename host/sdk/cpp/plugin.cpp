#include "plugboard/sdk/plugin.hpp"

#include <iostream>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "plugboard/dialects/manifest.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/usage.hpp"
#include "plugboard/sdk/command.hpp"
#include "plugboard/sdk/dialects.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::sdk {
#include "server_declarations.inc"
namespace {

constexpr int kCannotServe = 2;  // An exit status.

struct ServedDialect {
  std::string_view name;
  int (*serve)(Service);
};
constexpr ServedDialect kServedDialects[] = {
#include "servers.inc"
};

std::string dialect_of(const ServeOptions& options) {
  // In the order of Dialect.
  constexpr const char* kEnumerators[] = {"ora-ipc", "ora", "webcodex", "executa", "mcp"};
  return options.dialect_name.empty() ? kEnumerators[static_cast<int>(options.dialect)] : options.dialect_name;
}

}  // namespace

std::vector<std::string> served_dialects() {
  std::vector<std::string> names;
  for (const ServedDialect& dialect : kServedDialects) names.emplace_back(dialect.name);
  return names;
}

std::invalid_argument cannot_carry(const Tool& tool, std::string_view cause) {
  return std::invalid_argument(fmt::format("this dialect cannot carry the tool {}: {}", wire::quote(tool.name), cause));
}

struct Plugin::State {
  explicit State(Definition defined) : definition(std::move(defined)) {}

  Definition definition;
  std::optional<process::ProtocolStreams> streams = process::take_protocol_streams();  // Until it serves.

  void give_streams_back() {
    if (streams) process::give_back(*std::exchange(streams, std::nullopt));
  }
};

Plugin::Plugin(Info info) {
  if (info.name.empty()) throw std::invalid_argument("a plugin needs a name");
  if (!dialects::is_semantic_version(info.version))
    throw std::invalid_argument("a plugin's version must be like 1.2.3, but is " + info.version);
  state_ = std::make_unique<State>(Definition{std::move(info)});
}

Plugin::~Plugin() { state_->give_streams_back(); }

void Plugin::add(Tool tool) { state_->definition.add(std::move(tool)); }

void Plugin::on_activate(std::function<void(Context&)> activate) { state_->definition.activate = std::move(activate); }

void Plugin::on_deactivate(std::function<void()> deactivate) { state_->definition.deactivate = std::move(deactivate); }

void Plugin::on_invalid_arguments(std::function<void(const InvalidArguments&)> refuse) {
  state_->definition.refuse = std::move(refuse);
}

int Plugin::serve(const ServeOptions& options) {
  if (!state_->streams) throw std::logic_error("a plugin serves only once");
  if (const RegisteredTool* tool = state_->definition.find(take_command_marker())) {
    state_->give_streams_back();
    // Nothing after `serve` in `main` is meant for this copy.
    std::exit(tool->in_own_process(Json::parse(std::cin)));
  }
  const auto loop = process::make_event_loop();
  const std::string name = dialect_of(options);
  const auto* const dialect = std::ranges::find(kServedDialects, name, &ServedDialect::name);
  try {
    if (dialect == std::end(kServedDialects))
      throw std::invalid_argument("the SDK serves no dialect " + wire::quote(name));
    if ((options.one_shot || options.pretty) && name != "executa")
      throw std::invalid_argument("only executa can be served one-shot or pretty");
    return dialect->serve({state_->definition, options, *loop, *std::exchange(state_->streams, std::nullopt)});
  } catch (const std::invalid_argument& problem) {
    process::print_aside(fmt::format("{}: {}\n", state_->definition.info.name, problem.what()));
    return kCannotServe;
  }
}

int Plugin::run(int argc, char** argv, ServeOptions defaults) {
  const Info& info = state_->definition.info;
  defaults.dialect_name = dialect_of(defaults);
  CLI::App app(info.description + "\nA plugin, which speaks JSON-RPC on stdin and stdout.", info.name);
  process::read_only_dashes_as_options(app);
  app.set_version_flag("--version", info.name + " " + info.version);
  app.add_option("--dialect", defaults.dialect_name, "The protocol to speak")
      ->check(CLI::IsMember(served_dialects()))
      ->capture_default_str();
  app.add_flag("--one-shot", defaults.one_shot, "Executa: answer one request, and exit");
  app.add_flag("--pretty", defaults.pretty, "Executa: indent each response");
  const std::string program = argc > 0 ? argv[0] : info.name;
  app.footer(process::examples({fmt::format("plugboard-check --dialect {} -- {}", defaults.dialect_name, program)}));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    state_->give_streams_back();
    return process::print_usage(app, error);
  }
  return serve(defaults);
}

}  // namespace plugboard::sdk
