#pragma once

#include <string>

#include "plugboard/http/router.hpp"

namespace plugboard::inspector {

// Adds the routes of the page's own files, which are built into the program.
void mount_page(http::Router& router, const std::string& prefix);
// The checker's HTML report, which has a policy of its own, and which only the page may frame.
http::Response report_response(std::string html);

}  // namespace plugboard::inspector
