#include <algorithm>
#include <map>
#include <set>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/dialects/mcp/config_entry.hpp"
#include "plugboard/dialects/mcp/dialect.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/user_folders.hpp"

// Where each client keeps its servers in its file, and which folder they run in.
namespace plugboard::dialects::mcp {
namespace {

namespace fs = std::filesystem;
using Spelling = Variables::Spelling;

// ~/.claude.json also holds a history.
constexpr std::size_t kMaxClientFileBytes = 32 * 1024 * 1024;

Config load_client_file(const fs::path& file) {
  if (!has_file(file)) throw ConfigError(file, "there is no such file");
  std::string text = read_file(file, kMaxClientFileBytes);
  if (text.starts_with("PK\3\4"))
    throw ConfigError(file, "it is a zip archive; unpack the bundle, and give its manifest.json");
  const auto syntax =
      boost::iequals(file.extension().string(), ".toml") ? Config::Syntax::toml : Config::Syntax::json_with_comments;
  return Config::parse(std::move(text), syntax, file);
}

// A project's file stands in the project, or in a hidden folder of it. A user's own is for wherever the client runs.
fs::path workspace_of(const fs::path& file) {
  constexpr std::string_view kClientFolders[] = {".vscode", ".cursor", ".gemini", ".codex", ".opencode"};
  fs::path folder = file.parent_path();
  const bool is_in_client_folder = std::ranges::count(kClientFolders, folder.filename().string()) > 0;
  if (is_in_client_folder) folder = folder.parent_path();
  const fs::path home = (fs::path(process::home_folder().value_or("/")) / "").parent_path();
  const bool is_users_own = lies_inside(file, home / ".config") ||
                            (folder == home && (is_in_client_folder || file.filename() == ".claude.json"));
  return is_users_own ? fs::current_path() : folder;
}

class ClientFile {
 public:
  ClientFile(Config root, std::vector<ConfigError>& problems) : root_(std::move(root)), problems_(problems) {}

  std::vector<Manifest> read() {
    const Config mcp = root_["mcp"];
    // VS Code's settings.json has its map there, as OpenCode has its servers and Gemini CLI its options.
    const Config vs_code = mcp["servers"] && !mcp["servers"]["type"].json().is_string() ? mcp : root_;
    const bool is_of_gemini = root_.file().filename() == "settings.json";
    add_projects(Projects::current);
    if (root_["mcpServers"]) {
      add_all(root_["mcpServers"], variables(is_of_gemini ? Spelling::braces_and_bare : Spelling::braces));
    } else if (root_["mcp_servers"]) {
      add_all(root_["mcp_servers"], variables(Spelling::none));
    } else if (vs_code["servers"]) {
      add_all(vs_code["servers"], with_inputs(variables(Spelling::braces), vs_code["inputs"]));
    } else if (mcp) {
      add_all(mcp, variables(Spelling::open_code));
    } else if (!root_["projects"]) {
      root_.fail(R"(lists no MCP servers: it has none of "mcpServers", "servers", "mcp" and "mcp_servers")");
    }
    add_projects(Projects::others);
    return std::move(servers_);
  }

 private:
  enum class Projects { current, others };

  [[nodiscard]] Variables variables(Spelling spelling) const {
    return {spelling, workspace_of(root_.file()), root_.file().parent_path()};
  }

  static Variables with_inputs(Variables variables, const Config& inputs) {
    for (const Config& input : inputs.elements()) {
      if (input["default"]) variables.input_defaults[input["id"].string()] = input["default"].argument();
    }
    return variables;
  }

  // Claude Code's. Those of the project that we are in come before the user's own, and those of others after.
  void add_projects(Projects wanted) {
    for (const auto& [folder, project] : root_["projects"].members()) {
      const Projects group = lies_inside(fs::current_path(), folder) ? Projects::current : Projects::others;
      if (group != wanted || !project.json().is_object()) continue;
      const std::size_t first = servers_.size();
      add_all(project["mcpServers"], {Spelling::braces, folder});
      if (std::error_code unreadable; fs::is_directory(folder, unreadable)) continue;
      for (Manifest& server : std::span(servers_).subspan(first))
        server.dormant = fmt::format("its project {} is no folder here", wire::quote(folder));
    }
  }

  void add_all(const Config& entries, const Variables& variables) {
    std::map<std::string, int> yet_to_come;
    for (const auto& [name, entry] : entries.members()) ++yet_to_come[name];
    for (const auto& [name, entry] : entries.members()) {
      // Of two members with one name, a client's JSON parser keeps the last.
      --yet_to_come[name];
      if (yet_to_come[name] > 0) continue;
      try {
        Manifest server = make_server(
            name, root_.file(), [&, &read = entry](Manifest& manifest) { read_entry(read, variables, manifest); });
        if (!ids_.insert(server.id).second) server.dormant = "another entry of that name comes first";
        servers_.push_back(std::move(server));
      } catch (const ConfigError& problem) {
        problems_.push_back(problem);
      }
    }
  }

  Config root_;
  std::vector<ConfigError>& problems_;
  std::vector<Manifest> servers_;
  std::set<std::string> ids_;
};

}  // namespace

std::vector<Manifest> read_client_config(const fs::path& file, std::vector<ConfigError>& problems) {
  const Config root = load_client_file(process::absolute_path(file).lexically_normal());
  root.expect(wire::JsonKind::object);
  if (root["name"] && (root["packages"] || root["remotes"])) return {read_registry_entry(root)};
  if (root["name"] && root.json()["server"]["mcp_config"].present()) return {read_bundle_manifest(root)};
  return ClientFile(root, problems).read();
}

}  // namespace plugboard::dialects::mcp
