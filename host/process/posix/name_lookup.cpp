#include "plugboard/process/name_lookup.hpp"

#include <nss.h>
#include <sys/auxv.h>

namespace plugboard::process {

void prepare_for_name_lookup() {
  const bool has_dynamic_loader = ::getauxval(AT_BASE) != 0;
  if (!has_dynamic_loader) ::__nss_configure_lookup("hosts", "files dns");
}

}  // namespace plugboard::process
