#pragma once

#include <set>

#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance {

// Which rules `--only` and `--shard` ask for.
class Selection {
 public:
  // Throws CannotRun for a glob that matches no rule.
  Selection(const Suite& suite, const CheckOptions& options);

  [[nodiscard]] bool is_named(const Rule& rule) const;
  [[nodiscard]] bool has(const Rule& rule) const { return is_named(rule) && is_in_shard(rule); }
  // The rules whose conversations it takes to judge those.
  [[nodiscard]] std::set<const Rule*> conversations() const;
  // Whether `earlier` runs wherever `rule` is judged.
  [[nodiscard]] bool comes_before(const Rule& earlier, const Rule& rule) const;

 private:
  [[nodiscard]] bool is_in_shard(const Rule& rule) const;
  void add_with_prerequisites(const Rule* rule, std::set<const Rule*>& needed) const;

  const Suite& suite_;
  const CheckOptions& options_;
};

}  // namespace plugboard::conformance
