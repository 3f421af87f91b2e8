#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "plugboard/orca/cli.hpp"

// The folder that the copies of the plugin share.
namespace plugboard::orca {

// Throws std::runtime_error if the environment names none.
std::filesystem::path journal_folder();

// Those that a killed copy has left.
void remove_old_drafts();

// Nothing if there is no such file. Throws std::runtime_error, with the cause, if it cannot be read or is not JSON.
std::optional<Json> read_state_file(const std::filesystem::path& folder, const std::string& name,
                                    std::size_t max_bytes);

// Runs `guarded` while no other copy works on the file of `key`, a SHA-256 in hex. The guards are for a current Orca,
// so with an older one `unguarded` is run instead if the folder cannot be written.
Json with_exclusive_use(const std::string& key, const Cli& cli, const std::function<Json()>& guarded,
                        const std::function<Json()>& unguarded);

}  // namespace plugboard::orca
