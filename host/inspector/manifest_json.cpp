#include "plugboard/inspector/manifest_json.hpp"

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/rpc/redactor.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::inspector {
namespace {

// Empty if it has no file to itself. One that lists other plugins has their secrets too.
std::string own_text_of(const dialects::Manifest& manifest) {
  if (manifest.file.empty() || manifest.is_listed || manifest.is_inferred) return "";
  try {
    return dialects::read_file(manifest.file, dialects::kMaxConfigBytes);
  } catch (const dialects::ConfigError& error) {
    return error.what();
  }
}

}  // namespace

std::string manifest_json(const dialects::Manifest& manifest) {
  const std::string text = own_text_of(manifest);
  rpc::Redactor redactor;
  redactor.learn_from(process::own_environment());
  redactor.learn_from(manifest.environment);
  redactor.learn_from_command(manifest.command);
  redactor.learn_from_text(text);

  wire::ArrayWriter command;
  for (const std::string& word : manifest.command) command.string(redactor.text(word));
  wire::ArrayWriter variables;
  for (const auto& [name, value] : manifest.environment) variables.string(name);
  return wire::ObjectWriter()
      .string("id", manifest.id)
      .string("displayName", manifest.display_name)
      .string("version", manifest.version)
      .string("dialect", manifest.dialect->name)
      .boolean("tellsOfCancel", manifest.dialect->tells_of_cancel)
      .json("command", command.finish())
      .string("cwd", manifest.cwd.string())
      .json("variables", variables.finish())
      .string("file", manifest.file.string())
      .string("text", redactor.text(std::string(wire::without_byte_order_mark(text))))
      .finish();
}

}  // namespace plugboard::inspector
