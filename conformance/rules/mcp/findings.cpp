#include "plugboard/conformance/rules/mcp/findings.hpp"

#include <fmt/format.h>

namespace plugboard::conformance::mcp {

bool has_empty_result(const Message& reply) {
  const std::size_t allowed = reply.result["_meta"].present() ? 1 : 0;
  return reply.result.present() && reply.result.members().size() == allowed;
}

void Audited::observe(std::string_view code, std::string problem, wire::JsonView part, std::string sign) const {
  const Suite& suite = subject.run_context().suite;
  const Rule* const rule = suite.find(code);
  if (!rule || !rule->revisions.has(revision) || !suite.applies(*rule)) return;
  // A replay has no one revision, and takes only a `must` for a fault.
  if (suite.revision.empty() && revision < rule->must_since) return;
  subject.observe({code, std::move(problem), std::nullopt, std::move(sign)}, message, part);
}

void Audited::check_shape(const std::string& shape, wire::JsonView value, std::string_view code) const {
  using Kind = common::ShapeFault::Kind;
  static const common::Shapes shapes("mcp_shapes.jsonc", "MCP");
  for (const auto& [kind, problem, place] : shapes.check(shape, value)) {
    if (kind == Kind::mismatch) observe(code, problem, place, place.is_null() ? signs::kNull : "");
    if (kind == Kind::bad_base64)
      observe(findings::kBase64, problem, place, place.raw().starts_with("\"data:") ? signs::kDataUrl : "");
  }
}

std::string name_tools(const std::vector<std::string>& names) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> quoted;
  for (const std::string& name : std::span(names).first(std::min(names.size(), kMostNamed)))
    quoted.push_back(wire::quote(name));
  const std::string rest = names.size() > kMostNamed ? fmt::format(" and {} more", names.size() - kMostNamed) : "";
  return fmt::format("the {} {}{}", names.size() == 1 ? "tool" : "tools", fmt::join(quoted, ", "), rest);
}

}  // namespace plugboard::conformance::mcp
