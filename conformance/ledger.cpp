#include "plugboard/conformance/ledger.hpp"

namespace plugboard::conformance {

bool Ledger::note(std::string_view fact) {
  const std::lock_guard lock(mutex_);
  return facts_.insert(fact).second;
}

bool Ledger::has(std::string_view fact) const {
  const std::lock_guard lock(mutex_);
  return facts_.contains(fact);
}

void Ledger::note_start(Duration time) {
  const std::lock_guard lock(mutex_);
  if (!first_start_) first_start_ = time;
}

std::optional<Duration> Ledger::first_start() const {
  const std::lock_guard lock(mutex_);
  return first_start_;
}

void Ledger::set_spare_method(std::string_view method) {
  const std::lock_guard lock(mutex_);
  spare_method_ = method;
}

std::string_view Ledger::spare_method() const {
  const std::lock_guard lock(mutex_);
  return spare_method_;
}

std::map<std::string, ToolRecord> Ledger::tools() const {
  const std::lock_guard lock(mutex_);
  return tools_;
}

}  // namespace plugboard::conformance
