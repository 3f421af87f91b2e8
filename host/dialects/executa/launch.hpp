#pragma once

#include "plugboard/dialects/manifest.hpp"

// How Executa's own launcher finds what to run.
namespace plugboard::dialects::executa {

enum class ProjectType { python, node, go, binary };

// Sets the command that the launcher uses where `executa.json` gives none, and the time that its start may take.
// Throws ConfigError for a fault in the project's own files.
void use_default_command(ProjectType type, Manifest& manifest);

}  // namespace plugboard::dialects::executa
