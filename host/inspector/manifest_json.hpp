#pragma once

#include <string>

#include "plugboard/dialects/manifest.hpp"

namespace plugboard::inspector {

// The `Manifest` of page/feed.ts, with its secrets redacted. It reads the manifest's file again.
std::string manifest_json(const dialects::Manifest& manifest);

}  // namespace plugboard::inspector
