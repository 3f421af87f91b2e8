#pragma once

#include "plugboard/conformance/rules/host/host_probe.hpp"

namespace plugboard::conformance::host {

// A plugin whose method "go" has these steps.
HostProbe::Mock doing(std::string_view steps);
// Passes if a call of that method fails, within `patience` timeouts.
Verdict fails_call(HostProbe& host, std::string_view steps, int patience = 1);

}  // namespace plugboard::conformance::host
