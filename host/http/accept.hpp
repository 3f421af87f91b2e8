#pragma once

#include <optional>
#include <string_view>

namespace plugboard::http {

// The weight that an Accept header gives a media range, such as "text/plain" or "text/*". Nothing if it does not list
// that very range.
std::optional<double> weight_of(std::string_view range, std::string_view accept);

}  // namespace plugboard::http
