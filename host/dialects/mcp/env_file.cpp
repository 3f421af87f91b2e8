#include "plugboard/dialects/mcp/env_file.hpp"

#include <sstream>
#include <string>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "plugboard/dialects/manifest.hpp"

namespace plugboard::dialects::mcp {
namespace {

bool starts_with_quote(const std::string& text) { return text.starts_with('"') || text.starts_with('\''); }

bool has_open_quote(const std::string& text) { return starts_with_quote(text) && text.rfind(text.front()) == 0; }

// Without its quotes, or the comment after it. A quote in `text` must be closed.
std::string env_file_value(const std::string& text) {
  if (!starts_with_quote(text)) return boost::trim_copy(text.substr(0, text.find(" #")));
  const std::size_t closing = text.rfind(text.front());
  const std::string inside = text.substr(1, closing - 1);
  return text.starts_with('"') ? boost::replace_all_copy(inside, "\\n", "\n") : inside;
}

}  // namespace

process::Environment read_env_file(const std::filesystem::path& file) {
  if (!has_file(file)) throw ConfigError(file, "there is no such file");
  std::istringstream lines{std::string(wire::without_byte_order_mark(read_file(file, kMaxConfigBytes)))};
  process::Environment environment;
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    boost::trim(line);
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with("export ")) line.erase(0, line.find(' '));
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos || line.find('\0') != std::string::npos)
      throw ConfigError(file, "a line must be NAME=VALUE, in UTF-8", wire::TextPosition{number, 1});
    std::string value = boost::trim_copy(line.substr(equals + 1));
    const wire::TextPosition start{number, equals + 2};
    for (std::string next; has_open_quote(value); ++number) {
      if (!std::getline(lines, next)) throw ConfigError(file, "a quote is never closed", start);
      value += '\n' + boost::trim_right_copy(next);
    }
    environment[boost::trim_copy(line.substr(0, equals))] = env_file_value(value);
  }
  return environment;
}

}  // namespace plugboard::dialects::mcp
