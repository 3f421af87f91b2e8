#include "plugboard/dialects/executa/storage.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "plugboard/dialects/executa/storage_scope.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::executa {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

constexpr std::size_t kMaxKeyBytes = 1024;
constexpr std::int64_t kDefaultPage = 100;
constexpr std::int64_t kMaxPage = 1000;
constexpr std::size_t kEtagLength = 32;
constexpr double kMaxLifetimeSeconds = 1e12;  // So that the expiry, in milliseconds, cannot overflow.

ReverseAnswer error(int code, std::string_view symbol, std::string_view message) {
  return ReverseAnswer::error(code, message, ObjectWriter().string("errorCode", symbol).finish());
}

ReverseAnswer invalid(std::string_view message) { return error(-32028, "STORAGE_INVALID_REQUEST", message); }

std::optional<ReverseAnswer> check_etag(const std::string& record, JsonView if_match) {
  if (!if_match.has_value() || same_value(if_match, JsonView(record)["etag"])) return std::nullopt;
  return error(-32023, "STORAGE_PRECONDITION_FAILED", "the key has changed since that etag");
}

ReverseAnswer get_key(StorageScope& scope, const std::string& key) {
  const std::string record = scope.read(key);
  const auto [value, etag] = JsonView(record).pick("value", "etag");
  return {ObjectWriter()
              .json("value", value.raw_or("null"))
              .boolean("exists", !record.empty())
              .json("etag", etag.raw_or("null"))
              .finish()};
}

ReverseAnswer set_key(StorageScope& scope, const std::string& key, JsonView params) {
  const auto [given, ttl, if_match] = params.pick("value", "ttl_seconds", "if_match");
  const std::string value = wire::compact(given.raw());
  const double lifetime = ttl.number().value_or(0);
  if (!given.present()) return invalid(R"("value" is missing)");
  if (ttl.has_value() && lifetime <= 0) return invalid(R"("ttl_seconds" must be a number above 0)");
  if (value.size() > StorageScope::kMaxValueBytes) {
    return error(-32025, "STORAGE_VALUE_TOO_LARGE",
                 fmt::format("the value is over the limit of {} bytes", StorageScope::kMaxValueBytes));
  }
  const std::string old = scope.read(key);
  if (auto mismatch = check_etag(old, if_match)) return *mismatch;
  if (old.empty() && scope.is_full())
    return error(-32024, "STORAGE_QUOTA_EXCEEDED", fmt::format("a scope may hold {} keys", StorageScope::kMaxKeys));

  const std::int64_t generation = JsonView(old)["generation"].integer().value_or(0) + 1;
  const std::string etag = wire::sha256(fmt::format("{} {} {}", generation, now_in_ms(), value)).substr(0, kEtagLength);
  ObjectWriter record;
  record.integer("version", StorageScope::kFormatVersion)
      .string("key", key)
      .string("etag", etag)
      .integer("generation", generation);
  if (lifetime > 0) {
    const auto lifetime_ms = static_cast<std::int64_t>(std::min(lifetime, kMaxLifetimeSeconds) * 1000);
    record.integer("expires_at", now_in_ms() + lifetime_ms);
  }
  record.json("value", value);
  scope.write(key, record.finish(), /*is_new=*/old.empty());
  return {ObjectWriter()
              .string("etag", etag)
              .integer("generation", generation)
              .integer("size_bytes", std::ssize(value))
              .finish()};
}

ReverseAnswer delete_key(StorageScope& scope, const std::string& key, JsonView params) {
  const std::string old = scope.read(key);
  if (auto mismatch = check_etag(old, params["if_match"])) return *mismatch;
  scope.remove(key, !old.empty());
  return {ObjectWriter().boolean("deleted", !old.empty()).finish()};
}

// The cursor is the last key of the page before.
ReverseAnswer list_keys(StorageScope& scope, JsonView params) {
  const auto [prefix, cursor, limit] = params.pick("prefix", "cursor", "limit");
  if (limit.has_value() && limit.integer().value_or(0) < 1) return invalid(R"("limit" must be a whole number above 0)");
  std::map<std::string, std::string> by_key;
  scope.for_each_record([&by_key](std::string_view record) {
    const auto [key, etag, value] = JsonView(record).pick("key", "etag", "value");
    by_key[key.string()] = ObjectWriter()
                               .json("key", key.raw())
                               .json("etag", etag.raw())
                               .integer("size_bytes", std::ssize(value.raw()))
                               .finish();
  });

  std::int64_t room = std::min(limit.integer().value_or(kDefaultPage), kMaxPage);
  wire::ArrayWriter items;
  std::string last_key;
  bool has_more = false;
  for (const auto& [key, item] : by_key) {
    if (!key.starts_with(prefix.string()) || key <= cursor.string()) continue;
    if (room == 0) {
      has_more = true;
      break;
    }
    --room;
    items.json(item);
    last_key = key;
  }
  return {ObjectWriter()
              .json("items", items.finish())
              .json("next_cursor", has_more ? wire::json_string(last_key) : "null")
              .finish()};
}

ReverseAnswer act_on(StorageScope& scope, std::string_view method, const std::string& key, JsonView params) {
  if (method == "storage/get") return get_key(scope, key);
  if (method == "storage/set") return set_key(scope, key, params);
  if (method == "storage/delete") return delete_key(scope, key, params);
  return list_keys(scope, params);
}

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
    StorageScope scope(data_folder, scope_name);
    ReverseAnswer answer = act_on(scope, method, key, params);
    answer.warning = scope.warning();
    return answer;
  } catch (const process::FileError& failure) {
    return error(-32029, "STORAGE_UPSTREAM", failure.what());
  }
}

}  // namespace plugboard::dialects::executa
