#include "plugboard/process/random_id.hpp"

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

namespace plugboard::process {

std::string random_id() { return boost::uuids::to_string(boost::uuids::random_generator()()); }

}  // namespace plugboard::process
