#pragma once

#include "plugboard/process/descriptor.hpp"

// A new process gets a copy of each descriptor of its parent, only to close it, so each start would take longer than
// the last. Linux can leave out all above some number. For that, the descriptors that stay open with a child keep out
// of a range of low numbers, where the next child's pipes then land.
namespace plugboard::process {

// The same file, under a number outside that range if one is free.
Descriptor out_of_gap(Descriptor lasting);

// Whether there are so many descriptors that it pays to leave them out, and this kernel can.
bool should_leave_out_descriptors();

// In a child that still shares its parent's descriptors: it gets copies of its own, up to `last`. 0 or an errno.
int unshare_descriptors_up_to(int last);

}  // namespace plugboard::process
