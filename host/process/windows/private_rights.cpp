#include "plugboard/process/windows/private_rights.hpp"

#include <array>

#include <fmt/core.h>
#include <sddl.h>

namespace plugboard::process {
namespace {

std::string id_of_user() {
  HANDLE opened = nullptr;
  ::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &opened);
  const Descriptor token = own_handle(opened);
  struct {
    TOKEN_USER user;
    std::array<std::byte, SECURITY_MAX_SID_SIZE> room_for_id;
  } answer{};
  DWORD size = 0;
  char* text = nullptr;
  if (!::GetTokenInformation(handle_of(token), TokenUser, &answer, sizeof answer, &size) ||
      !::ConvertSidToStringSidA(answer.user.User.Sid, &text)) {
    throw_error("cannot tell who the user is");
  }
  std::string id = text;
  ::LocalFree(text);
  return id;
}

PSECURITY_DESCRIPTOR make_private_rights() {
  // P shuts out what is inherited, OICI passes an entry on to what a folder holds, and FA is full access.
  const std::string text = fmt::format("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;SY)", id_of_user());
  PSECURITY_DESCRIPTOR rights = nullptr;
  if (!::ConvertStringSecurityDescriptorToSecurityDescriptorA(text.c_str(), SDDL_REVISION_1, &rights, nullptr))
    throw_error("cannot make the rights of a private file");
  return rights;
}

}  // namespace

PSECURITY_DESCRIPTOR private_rights() {
  static const PSECURITY_DESCRIPTOR rights = make_private_rights();
  return rights;
}

SECURITY_ATTRIBUTES private_attributes() { return {sizeof(SECURITY_ATTRIBUTES), private_rights(), FALSE}; }

}  // namespace plugboard::process
