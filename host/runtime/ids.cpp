#include "plugboard/runtime/ids.hpp"

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

namespace plugboard::runtime {

std::string new_id() { return boost::uuids::to_string(boost::uuids::random_generator()()); }

}  // namespace plugboard::runtime
