#include <plugboard/sdk/plugin.hpp>

using namespace plugboard::sdk;

int main(int argc, char** argv) {
  Plugin plugin({.name = "example-echo",
                 .version = "1.0.0",
                 .description = "Repeats and remembers text",
                 .host_capabilities = {"storage"}});
  plugin.add({.name = "echo",
              .description = "Returns its text",
              .parameters = {{.name = "text", .type = Type::string, .description = "Any text", .default_value = ""}},
              .handler = [](Call& call) { return Json{{"text", call.get<std::string>("text")}}; }});
  plugin.add({.name = "remember",
              .description = "Keeps a text in the host's storage, where the host has one",
              .parameters = {{"text", Type::string, "The text to keep"}},
              .handler = [](Call& call) {
                // Ora's storage has files, not keys.
                if (call.context.contains("surface")) throw ToolFailure("this host has no storage for keys");
                return call.ask_host("storage/set", {{"key", "note"}, {"value", call.arguments["text"]}});
              }});
  return plugin.run(argc, argv);
}
