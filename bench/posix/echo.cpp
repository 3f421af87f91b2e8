// The cheapest plugin that there can be, and the child of every side of a comparison. It answers a request with its
// params, which it finds by the order of the members, and checks nothing.
//   bench-echo        ora-ipc's frames
//   bench-echo lsp    Content-Length headers, as vscode-jsonrpc has them
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <arpa/inet.h>
#include <unistd.h>

namespace {

constexpr std::size_t kRoom = 32 << 20;
constexpr std::string_view kLength = "Content-Length: ";
constexpr std::string_view kParams = R"("params")";
constexpr std::string_view kResponseType = "\2";
char input[kRoom];
char output[kRoom];
char* output_end = output;
bool is_lsp = false;

void put(std::string_view bytes) { output_end = static_cast<char*>(::mempcpy(output_end, bytes.data(), bytes.size())); }

void put_header(std::uint32_t size) {
  if (is_lsp) {
    put(kLength);
    output_end = std::to_chars(output_end, output_end + 10, size).ptr;
    put("\r\n\r\n");
  } else {
    size = htonl(size);
    put({reinterpret_cast<const char*>(&size), sizeof size});
    put(kResponseType);
  }
}

// Empty until a whole one has come.
std::string_view take_payload(std::string_view& bytes) {
  std::uint32_t size = 0;
  std::size_t header = 5;
  if (is_lsp) {
    header = bytes.find("\r\n\r\n");
    if (header == std::string_view::npos) return {};
    std::from_chars(&bytes[kLength.size()], &bytes[header], size);
    header += 4;
  } else if (bytes.size() >= header) {
    std::memcpy(&size, bytes.data(), sizeof size);
    size = ntohl(size);
  }
  if (bytes.size() < header + size) return {};
  const std::string_view payload = bytes.substr(header, size);
  bytes.remove_prefix(header + size);
  return payload;
}

// {"jsonrpc":"2.0","id":1,"method":"echo","params":{}} gets {"jsonrpc":"2.0","id":1,"result":{}}.
void answer(std::string_view request) {
  const std::string_view start = request.substr(0, request.find(R"("method")"));
  const std::string_view method = request.substr(start.size() + std::string_view(R"("method":")").size());
  if (method.starts_with("$/exit")) ::_exit(0);
  const std::string_view rest =
      method.starts_with("$/activate") ? R"(:{"providers":[]}})" : method.substr(method.find(kParams) + kParams.size());
  put_header(start.size() + kParams.size() + rest.size());
  put(start);
  put(R"("result")");
  put(rest);
}

}  // namespace

int main(int argc, char** /*argv*/) {
  is_lsp = argc > 1;
  std::size_t held = 0;
  for (ssize_t count = 0; (count = ::read(STDIN_FILENO, input + held, kRoom - held)) > 0;) {
    std::string_view unread(input, held + count);
    for (auto request = take_payload(unread); !request.empty(); request = take_payload(unread)) answer(request);
    held = unread.size();
    if (unread.data() != input) std::memmove(input, unread.data(), held);
    for (const char* from = output; from != output_end; from += count) {
      count = ::write(STDOUT_FILENO, from, output_end - from);
      if (count < 0) return 1;
    }
    output_end = output;
  }
}
