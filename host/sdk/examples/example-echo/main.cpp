// A plugin with two tools, written once and served in whichever dialect --dialect names. `echo` shows how a tool reads
// an argument and gives a result; `remember` shows how it asks its host for something, and how it fails.
//
//   plugboard call ./example-echo echo '{"text": "hi"}'
#include <plugboard/sdk/plugin.hpp>

using namespace plugboard::sdk;

namespace {

// The SDK has checked the arguments against the tool's parameters, and filled in the defaults.
Json echo(Call& call) { return {{"text", call.get<std::string>("text")}}; }

Json remember(Call& call) {
  // Only a call from an Ora page has a "surface", and Ora's storage has files, not keys.
  if (call.context.contains("surface")) throw ToolFailure("this host has no storage for keys");
  const auto text = call.get<std::string>("text");
  // This waits for the host's answer. If the host refuses, it throws, and the call fails.
  return call.ask_host("storage/set", {{"key", "note"}, {"value", text}});
}

}  // namespace

int main(int argc, char** argv) {
  // Make the plugin first. From here on, whatever is printed goes to stderr and cannot disturb the protocol.
  Plugin plugin({
      .name = "example-echo",
      .version = "1.0.0",
      .description = "Repeats and remembers text",
      .host_capabilities = {"storage"},  // An Executa plugin must declare what it will ask of its host.
  });
  plugin.add({
      .name = "echo",
      .description = "Returns its text",
      .parameters = {{.name = "text", .type = Type::string, .description = "Any text", .default_value = ""}},
      .handler = echo,
  });
  plugin.add({
      .name = "remember",
      .description = "Keeps a text in the host's storage, where the host has one",
      .parameters = {{.name = "text", .type = Type::string, .description = "The text to keep"}},
      .handler = remember,
  });
  return plugin.run(argc, argv);
}
