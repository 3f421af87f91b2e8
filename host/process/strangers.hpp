#pragma once

// The released name of this header.
#include "plugboard/process/process_table.hpp"
