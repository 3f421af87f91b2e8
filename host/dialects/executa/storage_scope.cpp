#include "plugboard/dialects/executa/storage_scope.hpp"

#include <chrono>
#include <mutex>

#include <fmt/core.h>

#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_view.hpp"
#include "plugboard/wire/scanner.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::executa {
namespace {

using process::FileError;
using wire::JsonView;

std::mutex censuses_mutex;

std::int64_t expiry_of(std::string_view record) { return JsonView(record)["expires_at"].integer().value_or(INT64_MAX); }

template <typename Read>
auto unless_absent(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const FileError& failure) {
    if (failure.kind == FileError::Kind::not_found) return {};
    throw;
  }
}

}  // namespace

std::int64_t now_in_ms() { return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1); }

StorageScope::StorageScope(const std::filesystem::path& data_folder, std::string name)
    : folder_(data_folder), name_(std::move(name)), path_(data_folder / "storage" / name_) {
  folder_.lock();
}

std::string StorageScope::read(const std::string& key) { return read_file(wire::sha256(key)); }

std::string StorageScope::read_file(const std::string& file) {
  std::string record;
  try {
    record = folder_.read(path_of(file), 2 * kMaxValueBytes);
  } catch (const FileError& failure) {
    if (failure.kind == FileError::Kind::io) throw;
    if (failure.kind != FileError::Kind::not_found) pass_over(file, failure.what());
    return "";
  }
  const auto [version, key, etag, value] = wire::view_if_valid(record).pick("version", "key", "etag", "value");
  const bool is_of_this_key = wire::sha256(key.string()) == file;
  // It is neither read nor overwritten, so that the host which wrote it still finds it.
  if (is_of_this_key && version.integer() > kFormatVersion)
    throw FileError(FileError::Kind::io, fmt::format("storage/{}/{} is from a newer host", name_, file));
  if (version.integer() != kFormatVersion || !etag.is_string() || !value.present() || !is_of_this_key) {
    pass_over(file, "it is damaged, or no record");
    return "";
  }
  if (expiry_of(record) > now_in_ms()) return record;
  remove(key.string(), true);
  return "";
}

void StorageScope::write(const std::string& key, std::string_view record, bool is_new) {
  // What stands in its place may be a folder.
  if (is_new && passed_over_ > 0) remove(key, false);
  auto census = known_census();
  folder_.write(path_of(wire::sha256(key)), record);
  if (!census) return;
  census->most_records += is_new ? 1 : 0;
  census->exact_until = std::min(census->exact_until, expiry_of(record));
  keep(census);
}

void StorageScope::remove(const std::string& key, bool exists) {
  if (!exists && passed_over_ == 0) return;
  auto census = known_census();
  unless_absent([&] { return folder_.remove(path_of(wire::sha256(key))), true; });
  if (census && exists && census->most_records > 0) --census->most_records;
  keep(census);
}

void StorageScope::for_each_record(const std::function<void(std::string_view record)>& on_record) {
  for (const std::string& file : files()) {
    std::string record;
    try {
      record = read_file(file);
    } catch (const FileError& failure) {
      pass_over(file, failure.what());
    }
    if (!record.empty()) on_record(record);
  }
}

bool StorageScope::is_full() {
  auto census = known_census();
  if (!census) census = Census{"", files().size()};
  if (census->most_records >= kMaxKeys && census->exact_until <= now_in_ms()) {
    census = Census{"", 0, INT64_MAX};
    for_each_record([&](std::string_view record) {
      ++census->most_records;
      census->exact_until = std::min(census->exact_until, expiry_of(record));
    });
  }
  keep(census);
  return census->most_records >= kMaxKeys;
}

std::vector<std::string> StorageScope::files() const {
  return unless_absent([this] { return folder_.names({"storage", name_}); });
}

std::string StorageScope::stamp() const {
  return unless_absent([this] { return folder_.stamp({"storage", name_}); });
}

std::optional<StorageScope::Census> StorageScope::known_census() const {
  const std::string now = stamp();
  const std::lock_guard lock(censuses_mutex);
  const auto found = censuses_.find(path_);
  if (found == censuses_.end() || found->second.stamp != now) return std::nullopt;
  return found->second;
}

void StorageScope::keep(std::optional<Census> census) const {
  if (!census) return;
  census->stamp = stamp();
  const std::lock_guard lock(censuses_mutex);
  censuses_.insert_or_assign(path_, std::move(*census));
}

void StorageScope::pass_over(const std::string& file, std::string_view why) {
  if (passed_over_++ == 0) first_passed_over_ = wire::printable(fmt::format("{}: {}", (path_ / file).string(), why));
}

std::string StorageScope::warning() const {
  if (passed_over_ == 0) return "";
  return fmt::format("storage skipped {}{}", first_passed_over_,
                     passed_over_ > 1 ? fmt::format("; and {} more files", passed_over_ - 1) : "");
}

}  // namespace plugboard::dialects::executa
