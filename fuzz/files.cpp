#include <fstream>

#include "plugboard/dialects/mcp/dialect.hpp"
#include "plugboard/dialects/webcodex/dialect.hpp"
#include "plugboard/fuzz/targets.hpp"
#include "plugboard/mocks/script.hpp"
#include "plugboard/process/temporary_file.hpp"
#include "plugboard/rpc/traffic_tap.hpp"
#include "plugboard/transcript/transcript.hpp"

// A file that people write is either read, or refused with a ConfigError that is fit to print.
namespace plugboard::fuzz {
namespace {

namespace fs = std::filesystem;
using dialects::Config;
using dialects::ConfigError;

class PluginFolder {
 public:
  PluginFolder() { std::ofstream(path / "main.js") << ""; }
  PluginFolder(const PluginFolder&) = delete;
  PluginFolder& operator=(const PluginFolder&) = delete;
  ~PluginFolder() { fs::remove_all(path); }

  const fs::path path = process::make_temporary_folder("plugboard-fuzz-");
};

// "ok", or the error's message.
template <typename Read>
std::string verdict_of(Read read) {
  try {
    read();
    return "ok";
  } catch (const ConfigError& error) {
    require(!error.message.empty() && wire::printable(error.message) == error.message);
    return error.message;
  }
}

void require_usable(const dialects::Manifest& manifest) {
  require(manifest.dialect && fs::path(manifest.id).filename() == manifest.id && manifest.id != "..");
  require(manifest.dormant || !manifest.command.empty());
  for (const std::string& word : manifest.command) require(word.find('\0') == std::string::npos);
}

bool may_have_byte_order_mark(std::string_view input) {
  return input.starts_with("\xef") || input.starts_with("\xfe") || input.starts_with("\xff");
}

}  // namespace

// The first line names the file, and the rest is its content.
void manifests(std::string_view input) {
  static const PluginFolder folder;
  const std::string_view name = input.substr(0, input.find('\n'));
  if (name != "plugboard.toml" && name != "orax.toml" && name != "executa.json" && name != "package.json" &&
      name != "runner.toml" && name != "mcp.json")
    return;
  const auto verdict = [&](std::string_view mark) {
    std::ofstream(folder.path / name, std::ios::binary) << mark << input.substr(name.size());
    return verdict_of([&] {
      std::vector<ConfigError> problems;
      if (name == "runner.toml") {
        for (const auto& provider : dialects::webcodex::read_runner_toml(folder.path / name, problems))
          require_usable(provider);
      } else if (name == "mcp.json") {
        // It would read whichever file the input names.
        if (input.find("envFile") != std::string_view::npos || input.find("{file:") != std::string_view::npos) return;
        for (const auto& server : dialects::mcp::read_client_config(folder.path / name, problems))
          require_usable(server);
      } else if (const auto manifest = dialects::read_manifest(folder.path)) {
        require_usable(*manifest);
      }
    });
  };
  const bool mark_makes_no_difference = verdict("") == verdict(wire::kByteOrderMark);
  fs::remove(folder.path / name);
  require(mark_makes_no_difference);
}

void scripts(std::string_view input) {
  const auto verdict = [](const std::string& text) {
    return verdict_of([&] {
      const std::vector<mocks::Script> read{
          mocks::Script::read(Config::parse(text, Config::Syntax::json_with_comments, "script"))};
      for (const auto& [name, json] : mocks::declarations(read)) require(wire::is_valid_json(json));
    });
  };
  const std::string plain = verdict(std::string(input));
  if (plain == "ok" && !may_have_byte_order_mark(input))
    require(verdict("\xef\xbb\xbf/* comment */" + std::string(input) + "\r\n// end") == "ok");
}

void transcripts(std::string_view input) {
  using transcript::Transcript;
  std::string written;
  if (verdict_of([&] { written = Transcript::parse(input, "transcript").text(); }) == "ok") {
    const auto read_again = [&] {
      const Transcript again = Transcript::parse(written, "transcript");
      require(again.text() == written);
      // Cut anywhere after its header, it still opens, with the entries before the cut.
      const std::size_t cut = again.header().size() + input.size() % (written.size() - again.header().size());
      require(written.starts_with(Transcript::parse(written.substr(0, cut), "transcript").text()));
    };
    require(verdict_of(read_again) == "ok");
  }

  // Whatever a plugin writes, its recording opens.
  Transcript recorded{dialects::all_dialects()[input.size() % dialects::all_dialects().size()]};
  rpc::Redactor redactor;
  rpc::TrafficTap tap(recorded.dialect->protocol, redactor,
                      [&](transcript::Entry entry) { recorded.entries.push_back(std::move(entry)); });
  for (const std::string_view chunk : chunks_of(input)) tap.wrote(transcript::Side::plugin, chunk);
  tap.flush();
  require(Transcript::parse(recorded.text(), "recorded").entries.size() == recorded.entries.size());
}

}  // namespace plugboard::fuzz
