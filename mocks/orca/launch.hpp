#pragma once

#include "plugboard/mock_orca/commands.hpp"

// The two ways in which a worker comes to be. Each gives the receipt of a start.
namespace plugboard::mock_orca {

Json start_worker(World& world, const Call& call);
// A current Orca makes a message to a finished worker its next Task.
Json start_follow_up(World& world, const Call& call, const Json& finished_id);

}  // namespace plugboard::mock_orca
