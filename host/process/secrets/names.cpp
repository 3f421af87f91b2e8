#include "plugboard/process/secrets/names.hpp"

#include <algorithm>
#include <initializer_list>

namespace plugboard::process {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
// How far a search looks from a name, so that the whole takes linear time.
constexpr std::size_t kLongestName = 64;
constexpr std::size_t kLongestAuthority = 512;

char in_lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool is_numeral(char c) { return c >= '0' && c <= '9'; }
bool is_quote(char c) { return c == '"' || c == '\''; }
bool is_in_name(char c) {
  return (in_lower_case(c) >= 'a' && in_lower_case(c) <= 'z') || is_numeral(c) || c == '_' || c == '-';
}

// Case, "_" and "-" do not count, so "apikey" fits API_KEY.
bool ends_in(std::string_view name, std::string_view ending) {
  for (; !name.empty() && !ending.empty(); name.remove_suffix(1)) {
    if (name.back() == '_' || name.back() == '-') continue;
    if (in_lower_case(name.back()) != ending.back()) return false;
    ending.remove_suffix(1);
  }
  return ending.empty();
}

bool ends_in_any(std::string_view name, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [name](std::string_view ending) { return ends_in(name, ending); });
}

// Like a key or a token, and not like a word of a sentence or a path.
bool looks_like_token(std::string_view word) {
  constexpr std::size_t kLongerThanWords = 16;
  if (word.size() < kShortestLikelySecret || word.find_first_of("/~-<") == 0 || word.starts_with("http")) return false;
  return word.size() >= kLongerThanWords || std::ranges::any_of(word, is_numeral);
}

struct Name {
  std::string_view text;
  bool is_quoted;
};

// The name that ends `before`, which then loses it. Its quote may be escaped, as in JSON inside a string.
Name take_last_name(std::string_view& before) {
  while (before.ends_with(' ') || before.ends_with('\t')) before.remove_suffix(1);
  const bool is_quoted = !before.empty() && is_quote(before.back());
  if (is_quoted) before.remove_suffix(1);
  while (is_quoted && before.ends_with('\\')) before.remove_suffix(1);
  std::size_t size = 0;
  while (size < std::min(before.size(), kLongestName) && is_in_name(before[before.size() - 1 - size])) ++size;
  const std::string_view text = before.substr(before.size() - size);
  before.remove_suffix(size);
  return {text, is_quoted};
}

// Reads the value after one name, and notes the secrets in it.
class ValueReader {
 public:
  ValueReader(std::string_view text, std::size_t start, Spans& found) : text_(text), at_(start), found_(found) {}

  [[nodiscard]] std::size_t position() const { return at_; }
  [[nodiscard]] bool is_at(std::string_view characters) const {
    return at_ < text_.size() && characters.find(text_[at_]) != kNowhere;
  }
  void skip(std::string_view characters) { at_ = std::min(text_.find_first_not_of(characters, at_), text_.size()); }

  // After a name in quotes, which leaves no doubt that this is a member.
  void read_member() {
    skip(">");
    skip(kWhiteSpace);
    skip_wrapper();
    if (is_at_string()) {
      note(take_string(), kAnyLength);
    } else if (is_at("[{")) {
      if (!is_at_schema()) read_container(kAnyLength);
    } else {
      const bool is_number = is_at("-0123456789");
      const Span word = take_word();
      if (is_number || looks_like_token(word.in(text_))) note(word, kAnyLength);
    }
  }

  // After a bare name and a colon, as in prose too: "Unexpected token: end".
  void read_setting(std::string_view name) {
    skip("> \t");
    if (read_if_delimited()) return;
    const bool is_header = ends_in_any(name, {"authorization", "cookie"});
    const std::size_t start = at_;
    const std::string_view first_word = take_word().in(text_);
    const bool has_scheme = first_word.size() <= 6 && ends_in_any(first_word, {"bearer", "basic", "token"});
    if (is_header && (has_scheme || first_word.find('=') != kNowhere)) take_until("\r\n\"'");
    if (at_ > start + first_word.size() || looks_like_token(first_word)) note({start, at_}, kShortestLikelySecret);
  }

  void read_assignment(bool is_in_query) {
    if (read_if_delimited()) return;
    const Span value = is_in_query ? take_word() : take_until(" \t\r\n\"'\\");
    note(value, kShortestLikelySecret);
  }

  // After an option's name, or "Bearer".
  void read_argument() {
    if (read_if_delimited()) return;
    if (const Span word = take_word(); looks_like_token(word.in(text_))) note(word, kAnyLength);
  }

 private:
  static constexpr std::size_t kAnyLength = 1;

  void note(Span value, std::size_t shortest) {
    if (value.size() >= shortest) found_.push_back(value);
  }
  bool read_if_delimited() {
    skip_wrapper();
    if (is_at_string()) {
      note(take_string(), kShortestLikelySecret);
    } else if (is_at("[{")) {
      read_container(kShortestLikelySecret);
    } else {
      return false;
    }
    return true;
  }
  // Of a string: b'...', Some("...").
  void skip_wrapper() {
    const std::string_view start = text_.substr(at_, 16);
    const std::size_t letters = static_cast<std::size_t>(std::ranges::find_if_not(start, is_in_name) - start.begin());
    const bool is_call = start.substr(letters).starts_with('(');
    if (!is_call && letters != 1) return;
    const std::size_t size = is_call ? letters + 1 : letters;
    if (size < start.size() && is_quote(start[size])) at_ += size;
  }

  Span take_until(std::string_view ends) {
    const std::size_t begin = at_;
    at_ = std::min(text_.find_first_of(ends, at_), text_.size());
    return {begin, at_};
  }
  Span take_word() { return take_until(" \t\r\n,;&\"'\\)]}"); }

  [[nodiscard]] bool is_at_string() const {
    const std::size_t quote = text_.find_first_not_of('\\', at_);
    return quote != kNowhere && is_quote(text_[quote]);
  }
  // It ends at a quote that is escaped as often as its first, or else with its line.
  Span take_string() {
    const std::size_t escapes = text_.find_first_not_of('\\', at_) - at_;
    const char quote = text_[at_ + escapes];
    at_ += escapes + 1;
    const std::size_t begin = at_;
    for (std::size_t backslashes = 0; at_ < text_.size() && text_[at_] != '\n'; ++at_) {
      if (text_[at_] == quote && backslashes % (2 * escapes + 2) == escapes) {
        const std::size_t end = at_ - escapes;
        ++at_;
        return {begin, end};
      }
      backslashes = text_[at_] == '\\' ? backslashes + 1 : 0;
    }
    return {begin, at_};
  }

  // A tool's parameter that is called api_key.
  [[nodiscard]] bool is_at_schema() const {
    std::string start(text_.substr(at_, kLongestName));
    std::erase_if(start, [](char c) { return is_quote(c) || c == '\\' || kWhiteSpace.find(c) != kNowhere; });
    constexpr std::string_view kStarts[] = {"{type:string", "{description:", "{title:", "{anyOf:", "{$ref:"};
    return std::ranges::any_of(kStarts, [&](std::string_view each) { return start.starts_with(each); });
  }

  // Its strings and numbers, but not its keys.
  void read_container(std::size_t shortest) {
    constexpr std::size_t kLongest = 16 * 1024;
    const std::size_t last = std::min(text_.size(), at_ + kLongest);
    for (int depth = 0; at_ < last;) {
      if (is_at_string()) {
        const Span value = take_string();
        skip(" ");
        if (!is_at(":")) note(value, shortest);
      } else if (is_numeral(text_[at_])) {
        note(take_word(), shortest);
      } else if (is_at("\\")) {
        skip("\\");
      } else {
        if (is_at("[{")) ++depth;
        if (is_at("]}")) --depth;
        ++at_;
        if (depth == 0) return;
      }
    }
  }

  std::string_view text_;
  std::size_t at_;
  Spans& found_;
};

// `start` is just after "://".
void find_password_of_url(std::string_view text, std::size_t start, Spans& found) {
  std::string_view authority = text.substr(start, kLongestAuthority);
  authority = authority.substr(0, authority.find_first_of("/ \t\r\n\"'"));
  const std::size_t colon = authority.find(':');
  const std::size_t at_sign = authority.rfind('@');
  if (at_sign != kNowhere && colon < at_sign && colon + 1 < at_sign)
    found.push_back({start + colon + 1, start + at_sign});
}

// As in {"name": "API_KEY", "value": "..."}. `before` ends with the quote that opens "value".
bool follows_secret_name(std::string_view before, Secrecy least) {
  before = before.substr(0, before.find_last_not_of("\"'\\ \t\r\n") + 1);
  if (!before.ends_with(',')) return false;
  before.remove_suffix(1);
  return secrecy_of(take_last_name(before).text) >= least;
}

Secrecy secrecy_of_key(std::string_view name) {
  if (ends_in_any(name, {"apikey", "secretkey", "privatekey", "accesskey"})) return Secrecy::sure;
  const bool is_own_word = name.size() > 3 && (name[name.size() - 4] == '_' || name[name.size() - 4] == '-');
  if (!is_own_word || !ends_in(name, "key")) return Secrecy::none;
  const bool is_plain = ends_in_any(
      name, {"sortkey", "foreignkey", "partitionkey", "cachekey", "idempotencykey", "publickey", "issuekey"});
  return is_plain ? Secrecy::unlikely : Secrecy::likely;
}

// Reads what follows the separator at `at`, if a secret's name stands before it. Gives where to go on.
std::size_t find_after_separator(std::string_view text, std::size_t at, Secrecy least, Spans& found) {
  const char separator = text[at];
  const std::string_view after = text.substr(at + 1);
  if (at == 0 || after.starts_with(separator)) return at + 1;
  std::string_view before = text.substr(0, at);
  const Name name = take_last_name(before);
  const bool is_secret = secrecy_of(name.text) >= least;
  ValueReader value(text, at + 1, found);
  if (separator == ' ') {
    if (!name.is_quoted && (name.text == "Bearer" || (is_secret && name.text.starts_with('-')))) value.read_argument();
    return value.position();
  }

  const bool holds_credentials = name.text == "credentials" && (after.starts_with('{') || after.starts_with(" {"));
  const bool is_value_of_secret = name.text == "value" && follows_secret_name(before, least);
  if (!is_secret && !holds_credentials && !is_value_of_secret) return at + 1;
  if (name.is_quoted) {
    value.read_member();
  } else if (separator == '=' && text[at - 1] != ' ' && !after.starts_with(' ')) {
    value.read_assignment(before.ends_with('?') || before.ends_with('&'));
  } else if (separator == ':' || after.starts_with('>') || after.starts_with(" \"") || after.starts_with(" '")) {
    value.read_setting(name.text);
  }
  return value.position();
}

}  // namespace

Secrecy secrecy_of(std::string_view name) {
  const auto sure_if = [name](std::initializer_list<std::string_view> endings) {
    return ends_in_any(name, endings) ? Secrecy::sure : Secrecy::none;
  };
  if (!may_be_secret_name(name)) return Secrecy::none;
  switch (in_lower_case(name.back())) {
    case 'd': return sure_if({"password", "passwd"});
    case 'e': return sure_if({"cookie", "passphrase"});
    case 't': return sure_if({"secret"});
    case 'y': return secrecy_of_key(name);
    case 'n':
      // MCP's only ties messages together, as an id does.
      if (ends_in(name, "progresstoken")) return Secrecy::none;
      if (ends_in_any(name, {"pagetoken", "nexttoken", "continuationtoken"})) return Secrecy::unlikely;
      return sure_if({"token", "authorization"});
    default: return Secrecy::none;
  }
}

Spans find_named_secrets(std::string_view text, Secrecy least) {
  Spans found;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == ':' && text.substr(at).starts_with("://")) find_password_of_url(text, at + 3, found);
    const bool is_separator = text[at] == ':' || text[at] == '=' || text[at] == ' ';
    at = is_separator ? find_after_separator(text, at, least, found) : at + 1;
  }
  return found;
}

}  // namespace plugboard::process
