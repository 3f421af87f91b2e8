// A plugin that was written on the SDK of release 70f2ad3.
#include <iostream>

#include "plugboard/sdk/cli.hpp"
#include "plugboard/sdk/ora_ipc_server.hpp"
#include "plugboard/sdk/plugin.hpp"

namespace {

using namespace plugboard;

// Its one method gives the session of the handshake.
class OwnServer final : public sdk::OraIpcServer {
 public:
  using OraIpcServer::OraIpcServer;

 private:
  void on_initialize(wire::JsonView params) override { session_ = params["sessionId"].raw(); }

  void serve(const wire::Envelope& request) override {
    if (!request.method.equals("session")) return refuse(request, wire::error_codes::kMethodNotFound, "no such method");
    respond(request.id.raw(), session_);
  }

  std::string session_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == std::string_view("own-server")) {
    const auto loop = process::make_event_loop();
    return OwnServer(*loop, process::take_protocol_streams()).run({});
  }

  sdk::Plugin plugin({"released", "1.0.0", "Greets and shouts"});
  std::string greeting;
  plugin.on_activate([&](sdk::Context& context) {
    context.log(sdk::LogLevel::info, "awake");
    greeting = "Hello, ";
  });
  plugin.add({"greet",
              "Greets someone",
              {{"who", sdk::Type::string, "A name"}, {"mark", sdk::Type::string, "Its end", false, "!"}},
              [&](sdk::Call& call) {
                return sdk::Json{{"greeting", greeting + call.get<std::string>("who") + call.get<std::string>("mark")}};
              }});

  CLI::App shout("Shouts a word", "shout");
  std::string word;
  shout.add_option("word", word)->required();
  shout.callback([&] { std::cout << word << "!\n"; });
  plugin.add(sdk::cli_tool("shout", "Shouts a word", shout));
  return plugin.run(argc, argv);
}
