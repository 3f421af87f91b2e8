#pragma once

#include "plugboard/process/descriptor.hpp"

namespace plugboard::process {

// A small process that kills every registered process group once this process is gone, even by SIGKILL.
// It is a fork with no exec, so create it early, while there is little memory to share. Any thread may use it.
class Guardian {
 public:
  // Also calls prepare_for_children(). Throws std::system_error if no process can be made.
  Guardian();
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  ~Guardian();

  // Safe between vfork and exec, where a child registers itself before it can run any code of its own.
  void watch(int group) const;
  // Call before reaping the group's leader, since its id can be reused from then on.
  void forget(int group) const;

 private:
  friend class GuardianKeeper;
  struct Groups;

  void start_process();
  void end_process();

  Groups* groups_;  // In memory that the process shares, so telling it never waits, and a successor knows them all.
  Descriptor socket_;
  int pid_ = -1;
  bool shares_much_memory_ = false;
};

}  // namespace plugboard::process
