#include "plugboard/http/accept.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include <boost/url/grammar/ci_string.hpp>

namespace plugboard::http {
namespace {

// Takes the text up to the next `separator` off the front of `rest`, and gives it without the blanks around it.
std::string_view take_item(std::string_view& rest, char separator) {
  std::string_view item = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), item.size() + 1));
  item.remove_prefix(std::min(item.size(), item.find_first_not_of(" \t")));
  return item.substr(0, item.find_last_not_of(" \t") + 1);
}

double weight_among(std::string_view parameters) {
  while (!parameters.empty()) {
    const std::string_view parameter = take_item(parameters, ';');
    if (parameter.starts_with("q=") || parameter.starts_with("Q="))
      return std::strtod(std::string(parameter.substr(2)).c_str(), nullptr);
  }
  return 1;
}

}  // namespace

std::optional<double> weight_of(std::string_view range, std::string_view accept) {
  while (!accept.empty()) {
    std::string_view entry = take_item(accept, ',');
    const std::string_view listed = take_item(entry, ';');
    if (boost::urls::grammar::ci_is_equal(listed, range)) return weight_among(entry);
  }
  return std::nullopt;
}

}  // namespace plugboard::http
