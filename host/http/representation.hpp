#pragma once

#include <string>
#include <vector>

#include "plugboard/runtime/discovery.hpp"
#include "plugboard/runtime/instance.hpp"

// The JSON of the REST API. The command line prints the same with --json. All of it is compact and on one line,
// because clients cut replies with sed.
namespace plugboard::http {

std::string to_json(const Failure& failure);
std::string to_json(const std::vector<dialects::Manifest>& plugins);
std::string to_json(const runtime::Scan& scan);
std::string to_json(const runtime::Instance& instance);
std::string to_json(const runtime::DetachedTurn& turn);
std::string to_json(const dialects::WaitingPermission& waiting);

// The lines of the two NDJSON streams, each with its line end.
void append_lines(std::string& out, const runtime::TurnEvent& event);
void append_lines(std::string& out, const runtime::InstanceEvent& event);
std::string gap_line(std::uint64_t dropped_events);
inline constexpr std::string_view kEndLine = "{\"type\":\"end\"}\n";
// Those that its stream has so far.
std::uint64_t count_lines(const runtime::DetachedTurn& turn);

}  // namespace plugboard::http
