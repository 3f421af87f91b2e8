#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::schema {

// A short cut past the full validator, which needs a tree and takes longer than all the rest of a call. It knows the
// keywords that most tools' schemas are made of, and works on the value's text. It can only say yes: a mismatch, any
// other keyword and every doubtful case are left to the full one.
class PlainSchema {
 public:
  // For a schema that the full validator has accepted.
  explicit PlainSchema(wire::JsonView schema);

  [[nodiscard]] bool surely_fits(wire::JsonView value) const;

 private:
  struct Bounds {
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();

    [[nodiscard]] bool include(double number) const { return number >= least && number <= most; }
  };

  struct Property {
    std::unique_ptr<PlainSchema> schema;
    std::optional<std::size_t> required_as;  // Its number among those that are.
  };

  // Most names differ in their length or their first byte, which spares the call of memcmp.
  struct ShorterFirst {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): std::map prescribes the name.
    bool operator()(std::string_view a, std::string_view b) const {
      if (a.size() != b.size()) return a.size() < b.size();
      return a.empty() || a[0] == b[0] ? a < b : a[0] < b[0];
    }
  };

  // False for one that is not plain.
  bool read_keyword(const std::string& keyword, wire::JsonView value);
  bool read_bound(const std::string& keyword, double bound);
  bool read_types(wire::JsonView types);

  // `bytes_left` limits the work, which "anyOf" could multiply.
  bool fits(wire::JsonView value, std::size_t& bytes_left) const;
  [[nodiscard]] bool number_fits(wire::JsonView number) const;
  [[nodiscard]] bool string_fits(wire::JsonView string) const;
  [[nodiscard]] const Property* property_named(wire::JsonView key) const;
  bool elements_fit(wire::JsonView array, std::size_t& bytes_left) const;
  bool members_fit(wire::JsonView object, std::size_t& bytes_left) const;

  bool is_plain_ = true;
  unsigned kinds_ = ~0U;  // A bit for each JsonKind.
  bool takes_integers_ = false;
  std::optional<std::set<std::string, std::less<>>> choices_;  // As they are spelled.
  Bounds number_;
  std::optional<Bounds> length_;
  Bounds count_;                                              // Of an array's elements.
  std::map<std::string, Property, ShorterFirst> properties_;  // Declared, required, or both.
  std::size_t required_count_ = 0;
  std::unique_ptr<PlainSchema> other_properties_;
  std::unique_ptr<PlainSchema> items_;
  std::vector<PlainSchema> alternatives_;
};

}  // namespace plugboard::schema
