#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugboard/process/descriptor.hpp"

// The state of this process itself.
namespace plugboard::process {

// Makes this process fit to have children on pipes: a closed pipe gives an error in place of SIGPIPE, children can be
// waited for, and descriptors 0 to 2 are open. Repeating it is harmless.
void prepare_for_children();

// Raises the soft limit on descriptors to the hard one. Children start with the limit as it was.
void raise_descriptor_limit();
// Safe between vfork and exec.
void restore_descriptor_limit();

int own_pid();

// The folder of the running program, where its sibling programs are.
std::filesystem::path own_folder();

struct ProtocolStreams {
  Descriptor input;
  Descriptor output;
};

// Moves stdin and stdout to descriptors that no child inherits. From then on stdin is empty and stdout goes to stderr,
// so neither a stray printf nor a child process can touch the protocol.
ProtocolStreams take_protocol_streams();

// Makes them stdin and stdout again.
void give_back(const ProtocolStreams& streams);
// The program and arguments that start this process afresh.
std::vector<std::string> own_command();

enum class StandardStream { input = 0, output = 1, error = 2 };
bool is_terminal(StandardStream stream);
// 80 if the stream does not tell.
std::size_t terminal_columns(StandardStream stream);
// A terminal that takes colours, with NO_COLOR unset.
bool wants_colour(StandardStream stream);
Descriptor duplicate(StandardStream stream);

}  // namespace plugboard::process
