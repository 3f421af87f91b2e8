#pragma once

#include <CLI/CLI.hpp>

#include "plugboard/cli/commands.hpp"

// The host's options, in the groups in which subcommands take them.
namespace plugboard::cli {

// Where plugins are found.
void add_plugin_sources(CLI::App& command, runtime::HostOptions& options);
// The same, and how they are run.
void add_plugin_options(CLI::App& command, runtime::HostOptions& options);
void add_trace_option(CLI::App& command, runtime::HostOptions& options);
void add_permission_options(CLI::App& command, runtime::HostOptions& options);
void add_log_options(CLI::App& command, LogOptions& log);
void add_call_limits(CLI::App& command, runtime::HostOptions& host);
void add_gateway_options(CLI::App& command, gateway::Options& options);
// --mcp, and the options that need it.
void add_http_gateway_options(CLI::App& serve, McpArguments& mcp);
void add_serve_options(CLI::App& serve, runtime::HostOptions& host, http::ServerOptions& server, LogOptions& log);

}  // namespace plugboard::cli
