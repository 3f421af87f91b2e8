#include "plugboard/wire/json_tree.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::wire {
namespace {

using Tree = nlohmann::json;

// Reads text that the scanner has accepted, once from its start to its end.
class TreeReader {
 public:
  explicit TreeReader(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  Tree value() {
    if (*at_ == '{') return object();
    if (*at_ == '[') return array();
    const JsonView scalar = take_scalar();
    if (scalar.is_string()) return scalar.string();
    if (scalar.is_boolean()) return scalar.is_true();
    return scalar.is_null() ? Tree() : number(scalar);
  }

 private:
  static Tree number(JsonView text) {
    const char* const end = text.raw().data() + text.raw().size();
    std::uint64_t natural = 0;
    const auto [stop, error] = std::from_chars(text.raw().data(), end, natural);
    if (error == std::errc() && stop == end) return natural;
    if (const auto integer = text.integer()) return *integer;
    if (const auto real = text.number()) return *real;
    throw std::range_error("the number " + describe(text) + " is out of range");
  }

  JsonView take_scalar() {
    const char* const start = at_;
    const auto ends_word = [](char c) { return c == ',' || c == '}' || c == ']' || is_json_space(c); };
    at_ = *start == '"' ? skip_string(start, end_) : std::find_if(start + 1, end_, ends_word);
    return JsonView({start, at_});
  }

  // Goes to the next key or value. False if a closing bracket comes first, which it then passes.
  bool advance() {
    while (at_ != end_ && (*at_ == ',' || *at_ == ':' || is_json_space(*at_))) ++at_;
    if (at_ == end_) return false;
    if (*at_ != '}' && *at_ != ']') return true;
    ++at_;
    return false;
  }

  Tree array() {
    Tree tree(Tree::value_t::array);
    auto& elements = tree.get_ref<Tree::array_t&>();
    for (++at_; advance();) elements.push_back(value());
    return tree;
  }

  Tree object() {
    Tree tree(Tree::value_t::object);
    auto& members = tree.get_ref<Tree::object_t&>();
    for (++at_; advance();) {
      std::string key = take_scalar().string();
      if (advance()) members.insert_or_assign(std::move(key), value());
    }
    return tree;
  }

  const char* at_;
  const char* end_;
};

template <typename Integer>
void append_integer(std::string& out, Integer number) {
  std::array<char, 24> digits;
  const char* const end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

void append_tree(std::string& out, const Tree& tree);

void append_members(std::string& out, const Tree::object_t& members) {
  out += '{';
  for (const auto& [key, member] : members) {
    if (out.back() != '{') out += ',';
    append_json_string(out, key);
    out += ':';
    append_tree(out, member);
  }
  out += '}';
}

void append_elements(std::string& out, const Tree::array_t& elements) {
  out += '[';
  for (const Tree& element : elements) {
    if (out.back() != '[') out += ',';
    append_tree(out, element);
  }
  out += ']';
}

void append_tree(std::string& out, const Tree& tree) {
  switch (tree.type()) {
    case Tree::value_t::object: return append_members(out, tree.get_ref<const Tree::object_t&>());
    case Tree::value_t::array: return append_elements(out, tree.get_ref<const Tree::array_t&>());
    case Tree::value_t::string: return append_json_string(out, tree.get_ref<const std::string&>());
    case Tree::value_t::number_integer: return append_integer(out, tree.get<std::int64_t>());
    case Tree::value_t::number_unsigned: return append_integer(out, tree.get<std::uint64_t>());
    case Tree::value_t::boolean: out += tree.get<bool>() ? "true" : "false"; return;
    default: out += tree.dump();
  }
}

}  // namespace

Tree to_tree(JsonView json) { return json.present() ? TreeReader(json.raw()).value() : Tree(); }

std::string to_text(const Tree& tree) {
  std::string text;
  append_tree(text, tree);
  return text;
}

}  // namespace plugboard::wire
