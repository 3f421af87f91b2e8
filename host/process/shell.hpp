#pragma once

#include <string>
#include <vector>

namespace plugboard::process {

// The words that have a shell run a command line. That is bash if the system has it, since models write for that,
// and cmd.exe on Windows.
std::vector<std::string> shell_command(const std::string& line);

// Quoted, where need be, so that this shell reads it back as it is.
std::string shell_word(const std::string& word);
// The same with nothing in it but printable ASCII and LF. cmd.exe has no way to write other bytes, so each is a ?
// there.
std::string shell_word_in_ascii(const std::string& word);

}  // namespace plugboard::process
