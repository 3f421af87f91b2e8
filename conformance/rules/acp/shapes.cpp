#include "plugboard/conformance/rules/acp/shapes.hpp"

namespace plugboard::conformance::acp {
namespace {

const common::Shapes& shapes() {
  static const common::Shapes all("acp_shapes.jsonc", "ACP");
  return all;
}

std::string_view code_for(ShapeFault::Kind kind, const ShapeCodes& codes) {
  if (kind == ShapeFault::Kind::mismatch) return codes.mismatch;
  if (kind == ShapeFault::Kind::custom_member) return codes.custom_member;
  return codes.relative_path;
}

}  // namespace

bool has_shape(const std::string& shape) { return shapes().has(shape); }

std::vector<ShapeFault> check_shape(const std::string& shape, wire::JsonView value) {
  return shapes().check(shape, value);
}

void observe_faults(Subject& subject, const Message& message, const std::vector<ShapeFault>& faults, ShapeCodes codes) {
  for (const ShapeFault& fault : faults)
    subject.observe({code_for(fault.kind, codes), fault.message}, message, fault.place);
}

}  // namespace plugboard::conformance::acp
