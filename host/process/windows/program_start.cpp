#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <initializer_list>
#include <utility>

#include <boost/nowide/utf/utf.hpp>
#include <cxxabi.h>
#include <fcntl.h>
#include <io.h>

// Linked into each of our programs, to make the C runtime behave as it does elsewhere.

// An argument with a * in it stays as it is.
int _dowildcard = 0;  // NOLINT(bugprone-reserved-identifier): the runtime names it.

// The library of g++ 12 writes a path as UTF-8, but reads one with mbrtowc, for which msvcrt.dll knows no UTF-8. The
// linker puts this in its place. A character of two units gives up its last byte with the second.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker names it.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* unit, const char* bytes, std::size_t size, std::mbstate_t* second_unit) {
  namespace utf = boost::nowide::utf;
  if (*second_unit != 0) {
    *unit = static_cast<wchar_t>(std::exchange(*second_unit, 0));
    return 1;
  }
  const char* end = bytes;
  const utf::code_point character = utf::utf_traits<char>::decode(end, bytes + size);
  if (character == utf::illegal || character == utf::incomplete) {
    *unit = L'\uFFFD';
    return 1;
  }
  wchar_t units[2] = {};
  utf::utf_traits<wchar_t>::encode(character, units);
  *unit = units[0];
  *second_unit = units[1];
  return end - bytes - (units[1] != 0 ? 1 : 0);
}

namespace {

// In text mode, the runtime would write CR LF for each LF, and end a file at Ctrl-Z.
[[gnu::constructor(101)]] void use_binary_mode() {
  _fmode = _O_BINARY;
  for (const int stream : {0, 1, 2}) ::_setmode(stream, _O_BINARY);
}

// It would keep a log in a buffer whenever stderr is a pipe.
[[gnu::constructor(101)]] void write_stderr_at_once() { std::setvbuf(stderr, nullptr, _IONBF, 0); }

// MinGW frees a thread's thread_local objects before it destroys them, unless a destructor is the first to be
// registered.
[[gnu::constructor(101)]] void destroy_thread_locals_first() {
  abi::__cxa_thread_atexit([](void*) {}, nullptr, nullptr);
}

}  // namespace
