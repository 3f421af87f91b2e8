#include "plugboard/process/guardian.hpp"

#include <mutex>
#include <set>

#include "plugboard/process/guardian_keeper.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/process/signals.hpp"
#include "plugboard/process/windows/children.hpp"
#include "plugboard/process/windows/exit_codes.hpp"

// Here the guardian has no process. The system itself kills a job once its last handle is closed, as at our death.
namespace plugboard::process {

struct Guardian::Groups {
  std::mutex mutex;
  std::set<int> leaders;
};

Guardian::Guardian() : groups_(new Groups) { prepare_for_children(); }

Guardian::~Guardian() {
  for (const int leader : groups_->leaders) {
    if (const auto child = find_child(leader))
      ::TerminateJobObject(handle_of(child->job), exit_code_for(signals::kKill));
  }
  delete groups_;
}

void Guardian::watch(int group) const {
  const std::lock_guard lock(groups_->mutex);
  groups_->leaders.insert(group);
}

void Guardian::forget(int group) const {
  const std::lock_guard lock(groups_->mutex);
  groups_->leaders.erase(group);
}

GuardianKeeper::GuardianKeeper(EventLoop& loop, std::shared_ptr<Guardian> guardian,
                               std::function<void(std::string)> on_news)
    : loop_(loop), guardian_(std::move(guardian)), on_news_(std::move(on_news)), next_try_(loop) {}

}  // namespace plugboard::process
