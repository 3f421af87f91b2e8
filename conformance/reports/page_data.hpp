#pragma once

#include <string>

#include "plugboard/conformance/run/report.hpp"

namespace plugboard::conformance {

// All that the HTML report shows, as the `Report` of page/report.ts.
std::string page_data(const Report& report);

}  // namespace plugboard::conformance
