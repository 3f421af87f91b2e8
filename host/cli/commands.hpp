#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugboard/cli/log.hpp"
#include "plugboard/gateway/options.hpp"
#include "plugboard/http/server.hpp"
#include "plugboard/runtime/options.hpp"

// The subcommands of `plugboard`. Each returns the exit status.
namespace plugboard::cli {

inline constexpr int kFailed = 1;
inline constexpr int kCouldNotRun = 2;

struct McpArguments {
  std::vector<std::string> plugins;  // Ids or folders. With none, all that have tools.
  gateway::Options options;
};
int mcp(runtime::HostOptions host_options, const McpArguments& arguments, LogOptions log_options);
// With the plugins that the arguments name, if they name any.
Result<gateway::Options> gateway_options(runtime::Host& host, const McpArguments& arguments, const runtime::Log& log);

// With `mcp`, it serves /mcp too.
int serve(runtime::HostOptions host_options, http::ServerOptions server_options, LogOptions log_options,
          const std::optional<McpArguments>& mcp);
void log_scan(const runtime::HostOptions& options, const Result<runtime::Scan>& found);

int scan(const runtime::HostOptions& options, bool as_json);
// For a plugin that is dormant.
std::string why_left_out(const dialects::Manifest& plugin);

struct CallArguments {
  std::string plugin;      // An id, or a folder.
  std::string method;      // Or a tool. Empty to list the tools.
  std::string params;      // JSON, or "-" to read it from stdin.
  bool as_method = false;  // Even if the plugin has tools.
  process::Environment credentials;
};
int call(runtime::HostOptions options, const CallArguments& arguments);

struct PromptArguments {
  std::string plugin;
  std::string text;  // Or "-" to read it from stdin.
  std::string cwd = ".";
  bool as_json = false;
};
int prompt(runtime::HostOptions options, const PromptArguments& arguments);

struct InspectArguments {
  std::string plugin;  // An id, or a folder. Or else the next two.
  std::string dialect;
  std::vector<std::string> command;
  std::uint16_t port = 0;
  bool opens_browser = true;
};
int inspect(runtime::HostOptions options, const InspectArguments& arguments);

// The usual one is C++, or JavaScript for an agent.
enum class Language { usual, python, typescript };

struct NewArguments {
  std::string dialect;
  std::filesystem::path folder;  // Its name is the plugin's.
  Language language = Language::usual;
};
int create(const NewArguments& arguments);

}  // namespace plugboard::cli
