#include <algorithm>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/url/parse.hpp>
#include <fmt/format.h>

#include "plugboard/dialects/ora/dialect.hpp"
#include "plugboard/dialects/ora/registration.hpp"
#include "plugboard/process/paths.hpp"

namespace plugboard::dialects::ora {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> split_at_dots(const std::string& text) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of("."));
  return parts;
}

bool is_slug(const std::string& text) {
  return !text.empty() && text.size() <= 63 && !text.starts_with('-') && !text.ends_with('-') &&
         text.find("--") == std::string::npos &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
}

void check_text(const Config& value, std::size_t max_bytes) {
  const std::string text = value.string();
  if (text.empty() || text.size() > max_bytes || text.starts_with(' ') || text.ends_with(' ') ||
      wire::printable(text) != text) {
    value.fail(fmt::format("must be 1 to {} bytes, with no outer white space and no control character", max_bytes));
  }
}

void check_description(const Config& root) {
  check_text(root["description"], 1000);
  if (root["title"]) check_text(root["title"], 128);
  if (const Config license = root["license"]) {
    check_text(license, 256);
    if (wire::count_characters(license.string()) != license.string().size()) license.fail("must be ASCII");
  }
  if (const Config homepage = root["homepage"]) {
    const std::string text = homepage.string();
    const auto url = boost::urls::parse_uri(text);
    if (!url || url->scheme() != "https" || url->host().empty()) homepage.fail("must be an https URL");
  }
}

void check_sections(const Config& root, const std::string& kind) {
  // A value that is ignored here is read only so that a wrong one throws.
  if (root["resolver"]) std::ignore = root["resolver"].integer(1, 1);
  if (root["targets"]) root["targets"].fail("belongs in a marketplace listing, not inside a package");
  if (root["artifact"] && kind != "agent" && kind != "hook")
    root["artifact"].fail("is only for the kinds agent and hook");
  if (root["artifact"] || kind == "hook") std::ignore = root["artifact"]["target"].string();
  if (root["workbench"] && kind != "workbench") root["workbench"].fail("is only for the kind workbench");
}

Settings read_workbench(const Config& table) {
  if (!table["methods"]) return {};
  std::set<std::string, std::less<>> methods;
  for (const Config& method : table["methods"].elements()) {
    if (!is_workbench_method(method.string())) method.fail("must be names of a-z 0-9 _ joined by /, outside ora/");
    if (!methods.insert(method.string()).second) method.fail("repeats an earlier method");
  }
  if (methods.empty()) table["methods"].fail("must not be empty");
  return {std::move(methods)};
}

std::string read_kind(const Config& kind) {
  constexpr std::string_view kKinds[] = {"agent", "workbench", "webview", "skill", "mcp", "hook", "workflow"};
  std::string word = kind.string();
  if (std::ranges::find(kKinds, word) == std::end(kKinds))
    kind.fail(fmt::format("cannot be {}; the kinds are {}", wire::quote(word), fmt::join(kKinds, ", ")));
  return word;
}

fs::path main_js(const Config& root, const fs::path& folder) {
  std::error_code error;
  if (!fs::exists(folder / "main.js", error)) {
    throw NotBuiltError(root.file(),
                        "there is no main.js beside it; build the package first, and use the folder "
                        "that has both files");
  }
  const fs::path real = process::real_path(folder / "main.js", error);
  if (error || !fs::is_regular_file(real, error) || !lies_inside(real, process::real_path(folder, error))) {
    throw ConfigError(root.file(), "the package must have a main.js, as a regular file inside it");
  }
  return folder / "main.js";
}

}  // namespace

void read_settings(const Config& table, Manifest& manifest) {
  table.allow_only({"old_names", "methods", "acp"});
  manifest.settings = Settings{read_workbench(table).workbench_methods, table["old_names"].boolean_or(false),
                               acp::read_offer(table["acp"])};
}

std::optional<Manifest> read_orax_toml(const fs::path& file) {
  const Config root = Config::load(file, Config::Syntax::toml);
  if (!root["identifier"] && root["name"]) root["name"].fail(R"(is the old spelling; Ora now needs "identifier")");
  Manifest manifest = begin_manifest(dialect(), root["identifier"]);
  if (const auto slugs = split_at_dots(manifest.id); slugs.size() > 2 || !std::ranges::all_of(slugs, is_slug)) {
    root["identifier"].fail(
        "must be one or two names joined by a dot, each 1 to 63 of a-z 0-9 and single inner hyphens");
  }
  manifest.kind = read_kind(root["kind"]);
  manifest.version = root["version"].string();
  if (!is_semantic_version(manifest.version)) root["version"].fail("must be a full semantic version, such as 1.0.0");
  check_description(root);
  check_sections(root, manifest.kind);
  manifest.display_name = root["title"].string_or(manifest.id);
  manifest.settings = read_workbench(root["workbench"]);
  if (manifest.kind != "agent" && manifest.kind != "workbench") {
    manifest.dormant = fmt::format("its kind is {}, which has no process", manifest.kind);
    return manifest;
  }

  manifest.entry = main_js(root, manifest.folder);
  manifest.command = {program_from("ORA_DENO_PATH", "deno"), "run", "--no-prompt"};
  if (manifest.kind == "agent") {
    manifest.agent = AgentMetadata{manifest.id, manifest.display_name, root["description"].string()};
    manifest.command.insert(manifest.command.end(), {"--allow-run", "--allow-read", "--allow-env", "--allow-net"});
  }
  manifest.command.push_back(manifest.entry.string());
  return manifest;
}

}  // namespace plugboard::dialects::ora
