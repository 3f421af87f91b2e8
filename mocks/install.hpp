#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugboard/mocks/script.hpp"

namespace plugboard::mocks {

// Makes `folder` a plugin that runs this mock with `arguments`, under the folder's name as its id. If the scripts
// have "files", those are written in place of the manifest. Refuses to overwrite anything.
void install(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
             const std::vector<Script>& scripts);

}  // namespace plugboard::mocks
