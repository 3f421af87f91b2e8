#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/wire/byte_search.hpp"

namespace plugboard::wire {

enum class JsonKind { absent, null, boolean, number, string, array, object };

// "an object", "a string", "absent" and so on, for messages.
std::string_view describe(JsonKind kind);

struct JsonMember;

// A slice of JSON text that the scanner has accepted. It owns nothing and builds no tree, so `raw()` is the sender's
// own bytes. Every accessor is total: asking a value for what it lacks gives an absent view or an empty result.
class JsonView {
 public:
  JsonView() = default;
  // Inline, since the scanner makes one for each member of each envelope.
  explicit JsonView(std::string_view scanned_text) : text_(scanned_text) {
    if (!text_.empty() && (text_.front() <= ' ' || text_.back() <= ' ')) text_ = trimmed(text_);
  }

  [[nodiscard]] std::string_view raw() const { return text_; }
  [[nodiscard]] std::string_view raw_or(std::string_view fallback) const { return present() ? text_ : fallback; }
  [[nodiscard]] JsonKind kind() const;
  [[nodiscard]] bool present() const { return !text_.empty(); }
  [[nodiscard]] bool is_null() const { return text_.starts_with('n'); }
  [[nodiscard]] bool is_true() const { return text_.starts_with('t'); }
  [[nodiscard]] bool is_boolean() const { return is_true() || text_.starts_with('f'); }
  [[nodiscard]] bool is_number() const { return kind() == JsonKind::number; }
  [[nodiscard]] bool is_string() const { return text_.starts_with('"'); }
  [[nodiscard]] bool is_array() const { return text_.starts_with('['); }
  [[nodiscard]] bool is_object() const { return text_.starts_with('{'); }
  // Present, and not null.
  [[nodiscard]] bool has_value() const { return present() && !is_null(); }

  // A string's text, a lone surrogate becoming U+FFFD. Empty for any other kind.
  [[nodiscard]] std::string string() const;
  [[nodiscard]] bool equals(std::string_view text) const {
    // An escape is longer than what it stands for. And this mostly compares keys, which differ in their first letter.
    if (text_.size() < text.size() + 2 || !is_string()) return false;
    if (!text.empty() && text_[1] != text[0] && text_[1] != '\\') return false;
    if (text_.size() > text.size() + 2) return has_escaped_text(text);
    return text_.substr(1, text.size()) == text && text.find('\\') == std::string_view::npos;
  }
  // Only for a plain literal that fits: not for 1.0 or 1e2.
  [[nodiscard]] std::optional<std::int64_t> integer() const;
  // Nothing for a number beyond the range of a double.
  [[nodiscard]] std::optional<double> number() const;

  // Of duplicate keys the last wins. Each call walks the object, so take several members with `pick`.
  [[nodiscard]] JsonView operator[](std::string_view key) const;
  template <typename... Keys>
  [[nodiscard]] std::array<JsonView, sizeof...(Keys)> pick(const Keys&... keys) const {
    const std::array<std::string_view, sizeof...(Keys)> names{keys...};
    std::array<JsonView, sizeof...(Keys)> values;
    pick_into(names, values);
    return values;
  }
  [[nodiscard]] std::vector<JsonMember> members() const;
  [[nodiscard]] std::vector<JsonView> elements() const;

 private:
  static std::string_view trimmed(std::string_view text);
  [[nodiscard]] bool has_escaped_text(std::string_view text) const;
  void pick_into(std::span<const std::string_view> keys, std::span<JsonView> values) const;

  std::string_view text_;
};

struct JsonMember {
  JsonView key;
  JsonView value;
};

// Equality of meaning: member order, white space and escapes do not count. Numbers are compared as written.
bool same_value(JsonView left, JsonView right);

// The value in a few words, for messages: short values as written, long ones cut, an absent one as "absent".
std::string describe(JsonView value);
// `"name" must be EXPECTED, but is VALUE`
std::string must_be(std::string_view name, std::string_view expected, JsonView value);

}  // namespace plugboard::wire
