#include "plugboard/conformance/rules/acp/shapes.hpp"

namespace plugboard::conformance::acp {
namespace {

const common::Shapes& shapes() {
  static const common::Shapes all("acp_shapes.jsonc", "ACP");
  return all;
}

}  // namespace

bool has_shape(const std::string& shape) { return shapes().has(shape); }

std::vector<ShapeFault> check_shape(const std::string& shape, wire::JsonView value) {
  return shapes().check(shape, value);
}

void observe_faults(Subject& subject, const Message& message, const std::vector<ShapeFault>& faults, ShapeCodes codes) {
  for (const ShapeFault& fault : faults) {
    const std::string_view code = fault.kind == ShapeFault::Kind::mismatch        ? codes.mismatch
                                  : fault.kind == ShapeFault::Kind::custom_member ? codes.custom_member
                                                                                  : codes.relative_path;
    subject.observe({code, fault.message}, message, fault.place);
  }
}

}  // namespace plugboard::conformance::acp
