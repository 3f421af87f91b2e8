#include "plugboard/dialects/executa/storage_scope.hpp"

#include <chrono>
#include <mutex>
#include <type_traits>

#include <fmt/core.h>

#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_view.hpp"
#include "plugboard/wire/scanner.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::executa {
namespace {

using process::FileError;
using wire::JsonView;

std::mutex cached_counts_mutex;

std::int64_t expiry_of(std::string_view record) { return JsonView(record)["expires_at"].integer().value_or(INT64_MAX); }

// Gives an empty result if the file or folder is not there.
template <typename Action>
std::invoke_result_t<Action> unless_absent(const Action& action) {
  try {
    return action();
  } catch (const FileError& failure) {
    if (failure.kind == FileError::Kind::not_found) return std::invoke_result_t<Action>();
    throw;
  }
}

}  // namespace

std::int64_t now_in_ms() { return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1); }

StorageScope::StorageScope(const std::filesystem::path& data_folder, std::string name)
    : folder_(process::ConfinedFolder::make(data_folder)),
      name_(std::move(name)),
      path_(data_folder / "storage" / name_) {
  folder_.lock();
}

std::string StorageScope::read(const std::string& key) { return read_file(wire::sha256(key)); }

std::string StorageScope::read_file(const std::string& file) {
  std::string record;
  try {
    record = folder_.read(path_of(file), 2 * kMaxValueBytes);
  } catch (const FileError& failure) {
    if (failure.kind == FileError::Kind::io) throw;
    if (failure.kind != FileError::Kind::not_found) skip_file(file, failure.what());
    return "";
  }
  const auto [version, key, etag, value] = wire::view_if_valid(record).pick("version", "key", "etag", "value");
  const bool is_of_this_key = wire::sha256(key.string()) == file;
  // It is neither read nor overwritten, so that the host which wrote it still finds it.
  if (is_of_this_key && version.integer() > kFormatVersion)
    throw FileError(FileError::Kind::io, fmt::format("storage/{}/{} is from a newer host", name_, file));
  if (version.integer() != kFormatVersion || !etag.is_string() || !value.present() || !is_of_this_key) {
    skip_file(file, "it is damaged, or no record");
    return "";
  }
  if (expiry_of(record) > now_in_ms()) return record;
  remove(key.string(), /*exists=*/true);
  return "";
}

void StorageScope::write(const std::string& key, std::string_view record, bool is_new) {
  // What stands in its place may be a folder.
  if (is_new && skipped_files_ > 0) remove(key, /*exists=*/false);
  auto count = cached_count();
  folder_.write(path_of(wire::sha256(key)), record);
  if (!count) return;
  if (is_new) ++count->at_most;
  count->exact_until = std::min(count->exact_until, expiry_of(record));
  cache(count);
}

void StorageScope::remove(const std::string& key, bool exists) {
  if (!exists && skipped_files_ == 0) return;
  auto count = cached_count();
  unless_absent([&] { folder_.remove(path_of(wire::sha256(key))); });
  if (count && exists && count->at_most > 0) --count->at_most;
  cache(count);
}

void StorageScope::for_each_record(const std::function<void(std::string_view record)>& on_record) {
  for (const std::string& file : files()) {
    std::string record;
    try {
      record = read_file(file);
    } catch (const FileError& failure) {
      skip_file(file, failure.what());
    }
    if (!record.empty()) on_record(record);
  }
}

bool StorageScope::is_full() {
  auto count = cached_count();
  if (!count) count = RecordCount{.at_most = files().size()};
  if (count->at_most >= kMaxKeys && count->exact_until <= now_in_ms()) {
    count = RecordCount{.exact_until = INT64_MAX};
    for_each_record([&](std::string_view record) {
      ++count->at_most;
      count->exact_until = std::min(count->exact_until, expiry_of(record));
    });
  }
  cache(count);
  return count->at_most >= kMaxKeys;
}

std::vector<std::string> StorageScope::files() const {
  return unless_absent([this] { return folder_.names({"storage", name_}); });
}

std::string StorageScope::stamp() const {
  return unless_absent([this] { return folder_.stamp({"storage", name_}); });
}

std::optional<StorageScope::RecordCount> StorageScope::cached_count() const {
  const std::string now = stamp();
  const std::lock_guard lock(cached_counts_mutex);
  const auto found = cached_counts_.find(path_);
  if (found == cached_counts_.end() || found->second.stamp != now) return std::nullopt;
  return found->second;
}

void StorageScope::cache(std::optional<RecordCount> count) const {
  if (!count) return;
  count->stamp = stamp();
  const std::lock_guard lock(cached_counts_mutex);
  cached_counts_.insert_or_assign(path_, std::move(*count));
}

void StorageScope::skip_file(const std::string& file, std::string_view why) {
  if (skipped_files_ == 0) first_skipped_ = wire::printable(fmt::format("{}: {}", (path_ / file).string(), why));
  ++skipped_files_;
}

std::string StorageScope::warning() const {
  if (skipped_files_ == 0) return "";
  return fmt::format("storage skipped {}{}", first_skipped_,
                     skipped_files_ > 1 ? fmt::format("; and {} more files", skipped_files_ - 1) : "");
}

}  // namespace plugboard::dialects::executa
