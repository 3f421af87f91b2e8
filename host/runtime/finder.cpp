#include "plugboard/runtime/finder.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace plugboard::runtime {
namespace {

// Nothing if no plugin goes by this name.
std::optional<Result<dialects::Manifest>> choose_plugin(const Scan& found, const std::string& id) {
  if (const auto plugin = std::ranges::find(found.plugins, id, &dialects::Manifest::id); plugin != found.plugins.end())
    return *plugin;

  std::vector<std::string_view> full_ids;
  for (const dialects::Manifest& plugin : found.plugins) {
    if (!id.empty() && plugin.short_id == id) full_ids.emplace_back(plugin.id);
  }
  if (full_ids.size() == 1) return *std::ranges::find(found.plugins, id, &dialects::Manifest::short_id);
  if (full_ids.size() > 1) {
    return refusal(FailureKind::bad_request, "ambiguous_plugin",
                   fmt::format("{} is ambiguous: it fits {}", wire::quote(id), fmt::join(full_ids, " and ")));
  }

  std::optional<dialects::Manifest> best;
  for (dialects::Manifest plugin : found.dormant) {
    if (id.empty() || (plugin.id != id && plugin.short_id != id)) continue;
    // It has now been named outright.
    if (plugin.dormant == plugin.disabled) plugin.dormant.reset();
    if (!best || (best->dormant && !plugin.dormant)) best = std::move(plugin);
  }
  if (!best) return std::nullopt;
  return std::move(*best);
}

// Nothing unless the folder still has that plugin, ready to run. A scan then says what is wrong.
std::optional<dialects::Manifest> read_known_folder(const std::filesystem::path& folder, const std::string& id) {
  try {
    auto manifest = dialects::read_manifest(folder);
    if (manifest && manifest->id == id && !manifest->dormant && !manifest->disabled) return manifest;
  } catch (const dialects::ConfigError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// The first that names the plugin, or else the first of all. There must be one.
const Problem& likeliest_problem(const std::vector<Problem>& problems, const std::string& id,
                                 const std::filesystem::path& plugins_dir) {
  for (const Problem& problem : problems) {
    // In a file that lists several, the path of a member names its entry.
    const bool is_in_its_entry = problem.message.find("." + id + ".") != std::string::npos;
    const bool is_in_its_folder =
        problem.path.generic_string().find("/" + id + "/", plugins_dir.generic_string().size()) != std::string::npos;
    if (is_in_its_entry || is_in_its_folder) return problem;
  }
  return problems.front();
}

Failure host_is_gone() {
  return refusal(FailureKind::wrong_state, failure_codes::kStopping, "the host is shutting down");
}

}  // namespace

Finder::Finder(EventLoop& loop, std::shared_ptr<const HostOptions> options)
    : loop_(loop), options_(std::move(options)), scans_(std::make_shared<SharedRead<Scan>>(loop)) {}

Scan Finder::scan() {
  Scan found = scan_plugins(options_->plugins_dir(), options_->plugin_lists);
  remember(found);
  return found;
}

void Finder::scan(SharedRead<Scan>::Handler on_scanned) {
  if (has_given_up_) return fail_later(loop_, std::move(on_scanned), host_is_gone());
  scans_->ask(
      "the plugins in " + wire::printable(options_->plugins_dir().string()),
      [folder = options_->plugins_dir(), lists = options_->plugin_lists] { return scan_plugins(folder, lists); },
      [self = shared_from_this(), on_scanned = std::move(on_scanned)](const Result<Scan>& found) {
        if (found) self->remember(*found);
        on_scanned(found);
      });
}

void Finder::remember(const Scan& found) {
  const std::filesystem::path plugins_dir = options_->plugins_dir();
  folders_.clear();
  for (const dialects::Manifest& plugin : found.plugins) {
    if (plugin.folder.parent_path() == plugins_dir) folders_.emplace(plugin.id, plugin.folder);
  }
  full_ids_.clear();
  for (const dialects::Manifest& plugin : found.plugins) {
    if (plugin.short_id.empty()) continue;
    const auto [entry, is_first] = full_ids_.emplace(plugin.short_id, plugin.id);
    if (!is_first) entry->second.reset();
  }
  for (const dialects::Manifest& plugin : found.plugins) full_ids_[plugin.id] = plugin.id;
}

std::optional<std::string> Finder::full_id_of(std::string_view name) const {
  const auto found = full_ids_.find(name);
  return found == full_ids_.end() ? std::nullopt : found->second;
}

Result<dialects::Manifest> Finder::find(const std::string& plugin_id) {
  if (const auto known = folders_.find(plugin_id); known != folders_.end()) {
    if (auto manifest = read_known_folder(known->second, plugin_id)) return std::move(*manifest);
  }
  return choose(scan(), plugin_id);
}

void Finder::find(const std::string& plugin_id, FindHandler on_found) {
  const auto known = folders_.find(plugin_id);
  if (known == folders_.end() || has_given_up_) return find_by_scan(plugin_id, std::move(on_found));
  const std::string subject = fmt::format("plugin {} in {}", wire::quote(plugin_id, std::string::npos),
                                          wire::printable(known->second.string()));
  reader_of(subject)->ask(
      subject, [folder = known->second, plugin_id] { return read_known_folder(folder, plugin_id); },
      [self = shared_from_this(), plugin_id,
       on_found = std::move(on_found)](const Result<std::optional<dialects::Manifest>>& read) {
        if (!read) return on_found(read.failure());
        if (*read) return on_found(**read);
        self->find_by_scan(plugin_id, on_found);
      });
}

void Finder::find_by_scan(const std::string& plugin_id, FindHandler on_found) {
  scan([self = shared_from_this(), plugin_id, on_found = std::move(on_found)](const Result<Scan>& found) {
    on_found(found ? self->choose(*found, plugin_id) : found.failure());
  });
}

std::shared_ptr<Finder::FolderRead> Finder::reader_of(const std::string& subject) {
  const auto same = std::ranges::find(folder_reads_, subject, &FolderRead::subject);
  if (same != folder_reads_.end()) return *same;
  // Each has a thread, so of those that are idle only the one to be used is kept.
  const auto idle = std::ranges::find_if(folder_reads_, &FolderRead::is_idle);
  const auto reader = idle == folder_reads_.end() ? std::make_shared<FolderRead>(loop_) : *idle;
  std::erase_if(folder_reads_, std::mem_fn(&FolderRead::is_idle));
  return folder_reads_.emplace_back(reader);
}

void Finder::give_up() {
  has_given_up_ = true;
  std::exchange(scans_, nullptr)->fail_all(host_is_gone());
  for (const auto& reader : std::exchange(folder_reads_, {})) reader->fail_all(host_is_gone());
}

Result<dialects::Manifest> Finder::choose(const Scan& found, const std::string& plugin_id) const {
  if (auto chosen = choose_plugin(found, plugin_id)) return std::move(*chosen);
  std::string message =
      fmt::format("there is no plugin {} in {}", wire::quote(plugin_id), options_->plugins_dir().string());
  for (const auto& list : options_->plugin_lists) message += " or in " + wire::printable(list.file.string());
  std::vector<std::string_view> ids;
  ids.reserve(found.plugins.size());
  for (const dialects::Manifest& plugin : found.plugins) ids.push_back(plugin.id);
  message += wire::suggest(plugin_id, ids);
  if (!found.problems.empty()) {
    const Problem& likeliest = likeliest_problem(found.problems, plugin_id, options_->plugins_dir());
    message += fmt::format("; {} of the manifests there could not be used, such as {}: {}", found.problems.size(),
                           wire::printable(likeliest.path.string()), likeliest.message);
  }
  return refusal(FailureKind::not_found, failure_codes::kUnknownPlugin, std::move(message));
}

}  // namespace plugboard::runtime
