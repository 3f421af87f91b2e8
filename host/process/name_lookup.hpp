#pragma once

namespace plugboard::process {

// To be called before a host's name is resolved. A static program then asks only /etc/hosts and DNS, since the system's
// other sources are modules, made for another C library than its own.
void prepare_for_name_lookup();

}  // namespace plugboard::process
