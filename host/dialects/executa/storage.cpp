#include "plugboard/dialects/executa/storage.hpp"

#include <algorithm>
#include <chrono>
#include <map>

#include <fmt/core.h>

#include "plugboard/process/confined_folder.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::executa {
namespace {

using process::ConfinedFolder;
using process::FileError;
using wire::JsonView;
using wire::ObjectWriter;

constexpr int kFormatVersion = 1;
constexpr std::size_t kMaxKeyBytes = 1024;
constexpr std::size_t kMaxValueBytes = 64 * 1024;
constexpr std::size_t kMaxRecordBytes = 2 * kMaxValueBytes;
constexpr std::size_t kMaxKeysInScope = 10'000;
constexpr std::int64_t kDefaultPage = 100;
constexpr std::int64_t kMaxPage = 1000;

ReverseAnswer error(int code, std::string_view symbol, std::string_view message) {
  return ReverseAnswer::error(code, message, ObjectWriter().string("errorCode", symbol).finish());
}

ReverseAnswer invalid(std::string_view message) { return error(-32028, "STORAGE_INVALID_REQUEST", message); }

std::int64_t now_in_ms() { return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1); }

// One scope, locked against the other instances of the plugin.
class Scope {
 public:
  Scope(const std::filesystem::path& data_folder, std::string name) : folder_(data_folder), name_(std::move(name)) {
    folder_.lock();
  }

  [[nodiscard]] ReverseAnswer get(const std::string& key) const {
    const std::string record = read(wire::sha256(key));
    const auto [value, etag] = JsonView(record).pick("value", "etag");
    return {ObjectWriter()
                .json("value", value.raw_or("null"))
                .boolean("exists", !record.empty())
                .json("etag", etag.raw_or("null"))
                .finish()};
  }

  [[nodiscard]] ReverseAnswer set(const std::string& key, JsonView params) const {
    const auto [given, ttl, if_match] = params.pick("value", "ttl_seconds", "if_match");
    const std::string value = wire::compact(given.raw());
    const double lifetime = ttl.number().value_or(0);
    if (!given.present()) return invalid(R"("value" is missing)");
    if (ttl.has_value() && lifetime <= 0) return invalid(R"("ttl_seconds" must be a number above 0)");
    if (value.size() > kMaxValueBytes) {
      return error(-32025, "STORAGE_VALUE_TOO_LARGE",
                   fmt::format("the value is over the limit of {} bytes", kMaxValueBytes));
    }
    const std::string old = read(wire::sha256(key));
    if (auto mismatch = check_etag(old, if_match)) return *mismatch;
    if (old.empty() && files().size() >= kMaxKeysInScope && records().size() >= kMaxKeysInScope) {
      return error(-32024, "STORAGE_QUOTA_EXCEEDED", fmt::format("a scope may hold {} keys", kMaxKeysInScope));
    }

    const std::int64_t generation = JsonView(old)["generation"].integer().value_or(0) + 1;
    const std::string etag = wire::sha256(fmt::format("{} {} {}", generation, now_in_ms(), value)).substr(0, 32);
    ObjectWriter record;
    record.integer("version", kFormatVersion).string("key", key).string("etag", etag).integer("generation", generation);
    if (lifetime > 0)
      record.integer("expires_at", now_in_ms() + static_cast<std::int64_t>(std::min(lifetime, 1e12) * 1000));
    folder_.write(path_of(wire::sha256(key)), record.json("value", value).finish());
    return {ObjectWriter()
                .string("etag", etag)
                .integer("generation", generation)
                .integer("size_bytes", std::ssize(value))
                .finish()};
  }

  [[nodiscard]] ReverseAnswer remove(const std::string& key, JsonView params) const {
    const std::string old = read(wire::sha256(key));
    if (auto mismatch = check_etag(old, params["if_match"])) return *mismatch;
    if (!old.empty()) folder_.remove(path_of(wire::sha256(key)));
    return {ObjectWriter().boolean("deleted", !old.empty()).finish()};
  }

  // The cursor is the last key of the page before.
  [[nodiscard]] ReverseAnswer list(JsonView params) const {
    const auto [prefix, cursor, limit] = params.pick("prefix", "cursor", "limit");
    if (limit.has_value() && limit.integer().value_or(0) < 1)
      return invalid(R"("limit" must be a whole number above 0)");
    std::int64_t room = std::min(limit.integer().value_or(kDefaultPage), kMaxPage);
    wire::ArrayWriter items;
    std::string last_key;
    bool has_more = false;
    for (const auto& [key, item] : records()) {
      if (!key.starts_with(prefix.string()) || key <= cursor.string()) continue;
      has_more = room-- == 0;
      if (has_more) break;
      items.json(item);
      last_key = key;
    }
    return {ObjectWriter()
                .json("items", items.finish())
                .json("next_cursor", has_more ? wire::json_string(last_key) : "null")
                .finish()};
  }

 private:
  [[nodiscard]] ConfinedFolder::Path path_of(const std::string& file) const { return {"storage", name_, file}; }

  static std::optional<ReverseAnswer> check_etag(const std::string& record, JsonView if_match) {
    if (!if_match.has_value() || same_value(if_match, JsonView(record)["etag"])) return std::nullopt;
    return error(-32023, "STORAGE_PRECONDITION_FAILED", "the key has changed since that etag");
  }

  // Empty if there is none. An expired one is removed.
  [[nodiscard]] std::string read(const std::string& file) const {
    std::string record;
    try {
      record = folder_.read(path_of(file), kMaxRecordBytes);
    } catch (const FileError& failure) {
      if (failure.kind == FileError::Kind::not_found) return "";
      throw;
    }
    if (!wire::is_valid_json(record) || JsonView(record)["version"].integer() != kFormatVersion) {
      throw FileError(FileError::Kind::io, fmt::format("storage/{}/{} is damaged, or from a newer host", name_, file));
    }
    if (JsonView(record)["expires_at"].integer().value_or(INT64_MAX) > now_in_ms()) return record;
    folder_.remove(path_of(file));
    return "";
  }

  [[nodiscard]] std::vector<ConfinedFolder::Entry> files() const {
    try {
      return folder_.list({"storage", name_});
    } catch (const FileError& failure) {
      if (failure.kind == FileError::Kind::not_found) return {};
      throw;
    }
  }

  // The item of a listing for each key.
  [[nodiscard]] std::map<std::string, std::string> records() const {
    std::map<std::string, std::string> items;
    for (const auto& file : files()) {
      const std::string record = read(file.name);
      const auto [key, etag, value] = JsonView(record).pick("key", "etag", "value");
      if (record.empty()) continue;
      items[key.string()] = ObjectWriter()
                                .json("key", key.raw())
                                .json("etag", etag.raw())
                                .integer("size_bytes", std::ssize(value.raw()))
                                .finish();
    }
    return items;
  }

  ConfinedFolder folder_;
  std::string name_;
};

}  // namespace

bool is_storage_method(std::string_view method) {
  return method == "storage/get" || method == "storage/set" || method == "storage/delete" || method == "storage/list";
}

ReverseAnswer serve_storage(const std::filesystem::path& data_folder, std::string_view method, JsonView params) {
  const std::string scope_name = params["scope"].has_value() ? params["scope"].string() : "app";
  if (scope_name != "tool" && scope_name != "user" && scope_name != "app")
    return invalid(R"("scope" must be tool, user or app)");
  const std::string key = params["key"].string();
  if (method != "storage/list" && (key.empty() || key.size() > kMaxKeyBytes)) {
    return invalid(fmt::format(R"("key" must be a string of 1 to {} bytes)", kMaxKeyBytes));
  }
  try {
    const Scope scope(data_folder, scope_name);
    if (method == "storage/get") return scope.get(key);
    if (method == "storage/set") return scope.set(key, params);
    return method == "storage/delete" ? scope.remove(key, params) : scope.list(params);
  } catch (const FileError& failure) {
    return error(-32029, "STORAGE_UPSTREAM", failure.what());
  }
}

}  // namespace plugboard::dialects::executa
