#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/executa/catalogue.hpp"
#include "plugboard/dialects/executa/protocol.hpp"
#include "plugboard/dialects/mcp/catalogue.hpp"
#include "plugboard/dialects/mcp/protocol.hpp"
#include "plugboard/dialects/ora/paths.hpp"
#include "plugboard/dialects/ora/protocol.hpp"
#include "plugboard/dialects/ora/registration.hpp"
#include "plugboard/dialects/ora_ipc/lifecycle.hpp"
#include "plugboard/dialects/ora_ipc/protocol.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"
#include "plugboard/dialects/webcodex/catalogue.hpp"
#include "plugboard/dialects/webcodex/protocol.hpp"
#include "plugboard/fuzz/targets.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

// Each input is one message. What a validator admits must be safe for the code behind it.
namespace plugboard::fuzz {
namespace {

using wire::Envelope;
using wire::JsonView;

void require_reportable(const wire::Finding& finding) {
  require(!finding.code.empty() && !finding.message.empty() && wire::printable(finding.message) == finding.message);
}

// The verdict must not depend on white space.
std::optional<Envelope> admitted(const rpc::Protocol& protocol, std::string_view input) {
  Envelope message;
  const auto finding = protocol.read({input}, message);
  if (message.whole.present()) {
    Envelope same;
    const std::string compact = wire::compact(input);
    require(protocol.read({compact}, same).value_or(wire::Finding()).code == finding.value_or(wire::Finding()).code);
  }
  if (finding) {
    require_reportable(*finding);
    return std::nullopt;
  }
  require(message.jsonrpc.equals("2.0"));
  if (message.kind() == wire::MessageKind::response) require(!(message.result.present() && message.error.present()));
  return message;
}

}  // namespace

void ora_ipc(std::string_view input) {
  namespace spec = dialects::ora_ipc;
  const auto message = admitted(spec::host_protocol(), input);
  if (!message) return;
  require(!message->id.present() || (message->id.is_string() && message->id.string().size() <= spec::kMaxIdBytes));
  require(!message->params.present() || message->params.is_object());
  require(spec::check_initialize_result(JsonView(spec::initialize_result(message->params)), message->params).empty());

  const auto read = spec::read_event(message->params["event"], "plugin");
  if (const auto* finding = std::get_if<wire::Finding>(&read)) return require_reportable(*finding);
  const auto& event = std::get<dialects::TurnEvent>(read);
  const std::string passed_on = spec::event_params("session", R"("h:1")", event);
  require(wire::is_valid_json(passed_on));
  require(std::get<dialects::TurnEvent>(spec::read_event(JsonView(passed_on)["event"], "plugin")).index() ==
          event.index());
}

void ora(std::string_view input) {
  namespace spec = dialects::ora;
  const auto message = admitted(spec::host_protocol(), input);
  if (!message) return;
  for (const std::string& name :
       spec::safe_path(message->params["path"].string()).value_or(std::vector<std::string>())) {
    require(!name.empty() && name != "." && name != ".." && name.find_first_of({'/', '\\', '\0'}) == std::string::npos);
  }
  if (const auto finding = spec::check_agent_start_result(message->result)) require_reportable(*finding);
  const auto read = spec::Registration::read(message->params);
  if (const auto* finding = std::get_if<wire::Finding>(&read)) return require_reportable(*finding);
  const auto& registration = std::get<spec::Registration>(read);
  require(registration.methods.size() == message->params["methods"].elements().size());
  // An agent must emit, and a workbench must not.
  require(registration.check_agent_contract(false) || registration.check_workbench_contract());
}

// The result is a tool list. The members "arguments" and "callResult" beside it are tried against its tools.
void webcodex(std::string_view input) {
  namespace spec = dialects::webcodex;
  const auto message = admitted(spec::host_protocol(), input);
  if (!message || !message->result.present()) return;
  if (const auto finding = spec::check_initialize_result(message->result)) require_reportable(*finding);
  const auto read = spec::Catalogue::admit(message->result);
  if (const auto* rejection = std::get_if<spec::Rejection>(&read)) {
    require(JsonView(rejection->diagnostic())["code"].is_string());
    return require_reportable(rejection->finding);
  }
  const auto& catalogue = std::get<spec::Catalogue>(read);
  const std::string listed = wire::ObjectWriter().json("tools", catalogue.json()).finish();
  require(std::get<spec::Catalogue>(spec::Catalogue::admit(JsonView(listed))).json() == catalogue.json());
  const JsonView arguments(message->whole["arguments"].raw_or("{}"));
  const JsonView result(message->whole["callResult"].raw_or("null"));
  for (const JsonView tool : JsonView(catalogue.json()).elements()) {
    require(catalogue.check_arguments(tool["name"].string(), arguments) || arguments.is_object());
    require(catalogue.check_result(tool["name"].string(), result) || result["content"].is_array());
  }
}

void executa(std::string_view input) {
  namespace spec = dialects::executa;
  const auto message = admitted(spec::protocol(), input);
  if (!message) return;
  require(wire::is_valid_json(spec::refusal_of(message->method.string(), true).json));
  const auto read = spec::Catalogue::read(message->result);
  if (const auto* finding = std::get_if<wire::Finding>(&read)) return require_reportable(*finding);
  const auto& catalogue = std::get<spec::Catalogue>(read);
  require(!wire::scan(catalogue.json, {.max_depth = 256}) &&
          JsonView(catalogue.json).elements().size() == catalogue.tools.size());
  for (const auto& [name, tool] : catalogue.tools) {
    const std::string filled = tool.with_defaults(message->whole);
    require(wire::is_valid_json(filled));
    for (const auto& [parameter, value] : tool.defaults) require(JsonView(filled)[parameter].present());
  }
}

void acp(std::string_view input) {
  namespace spec = dialects::acp;
  const auto message = admitted(spec::protocol(), input);
  if (!message) return;
  for (const spec::Decision decision : {spec::Decision::allow, spec::Decision::reject}) {
    require(!spec::check_outcome(JsonView(spec::choose_outcome(message->params, decision)), message->params));
  }
  const auto request = dialects::AgentRequest::from_json(message->params);
  if (!request) return require(request.failure().outcome == Outcome::not_started);
  const auto again = dialects::AgentRequest::from_json(JsonView(request->to_json()));
  require(again && again->method == request->method && again->params == wire::compact(request->params));
}

void mcp(std::string_view input) {
  namespace spec = dialects::mcp;
  const auto message = admitted(spec::client_protocol(), input);
  if (!message) return;
  require(wire::is_valid_json(spec::with_meta(message->params, JsonView(spec::modern_meta("{}")))));
  std::ignore = spec::find_fault_in_result(wire::JsonMembers(message->result));
  spec::Catalogue catalogue;
  if (catalogue.add_page(message->result, {})) return;
  catalogue.finish();
  require(wire::is_valid_json(catalogue.json()));
  for (const JsonView tool : JsonView(catalogue.json()).elements())
    require(catalogue.find(tool["name"].string()) != nullptr);
}

// The input is [schema, value].
void schemas(std::string_view input) {
  constexpr schema::TimeLimit kLimit(50);
  const std::vector<JsonView> parts = wire::view_if_valid(input).elements();
  if (parts.size() != 2) return;
  for (const schema::Judgement& judgement : {schema::Validator(parts[0]).check(parts[1], "value", kLimit),
                                             schema::check_schema(parts[0], "schema", kLimit)}) {
    require(judgement.message.empty() == (judgement.kind == schema::Judgement::Kind::fits));
    require(wire::printable(judgement.message) == judgement.message);
  }
}

}  // namespace plugboard::fuzz
