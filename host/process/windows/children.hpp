#pragma once

#include <memory>
#include <vector>

#include "plugboard/process/descriptor.hpp"

// The children that are not yet reaped, by their ids. An id is not given out again while its handle is open.
namespace plugboard::process {

struct ChildHandles {
  Descriptor process;
  Descriptor job;  // It has the child and all that descends from it: what the layers above call its group.
  bool takes_ctrl_break = false;  // It leads a process group of its own on our console.
};

void remember_child(int pid, ChildHandles handles);
// Null for any other process.
std::shared_ptr<const ChildHandles> find_child(int pid);
void forget_child(int pid);

std::vector<int> pids_in_job(const ChildHandles& child);

}  // namespace plugboard::process
