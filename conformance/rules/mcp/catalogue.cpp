#include "plugboard/conformance/rules/mcp/findings.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"

namespace plugboard::conformance::mcp {

common::Rules catalogue_rules() {
  return common::under(
      "Tools",
      {{.id = findings::kSchemaNotObject,
        .level = Level::must,
        .requirement =
            R"(each inputSchema has "type": "object", as has each outputSchema before 2026-07-28; clients refuse the whole list for one)",
        .usual_cause = "a tool with no arguments has an empty schema, or the properties stand there bare",
        .fix =
            R"(write {"type": "object", "properties": {...}} (TypeScript: registerTool with z.object(); Python: @mcp.tool() on a typed function))",
        .broken_by = "untyped-input-schema",
        .after = kToolsListed,
        .causes = {{signs::kBareShape,
                    "the schema's generator did not recognise its input, and wrote nothing but the draft",
                    "empty-generated-schema",
                    "TypeScript: zod-to-json-schema does that with Zod 4; pin Zod 3, or use z.toJSONSchema()"}}},
       {.id = findings::kSchemaInvalid,
        .level = Level::must,
        .requirement = "each schema is valid in its draft, which is 2020-12 unless $schema names another",
        .usual_cause = R"(it is written by hand, with a type such as "int", or "required": true inside a property)",
        .fix = "put right what the message names, or generate it (TypeScript: Zod; Python: type hints)",
        .broken_by = "invalid-schema",
        .after = kToolsListed,
        .must_since = spec::revisions::kLastLegacy},
       {.id = findings::kSchemaUnusable,
        .level = Level::should,
        .requirement = "each schema is of a known draft, is at most 256 KiB and refers to no other document, so that a "
                       "client can use it",
        .usual_cause = "a $ref leads to a file or a URL, which clients must not fetch",
        .fix = "copy what it refers to into $defs",
        .broken_by = "remote-ref",
        .after = kToolsListed},
       {.id = findings::kToolName,
        .level = Level::should,
        .requirement = "each tool's name is 1 to 128 of A-Z a-z 0-9 _ . -",
        .usual_cause = "it is written for people, with spaces or a slash",
        .fix = R"(keep the name plain, and put the other in "title")",
        .broken_by = "bad-tool-name",
        .after = kToolsListed},
       {.id = findings::kToolNameTwice,
        .level = Level::should,
        .requirement = "no two tools have the same name",
        .usual_cause = "a tool is registered twice, or two pages overlap",
        .fix = "list each once; a model's API refuses a request with two of a name",
        .broken_by = "duplicate-tool",
        .after = kToolsListed},
       {.id = findings::kUndescribed,
        .level = Level::info,
        .requirement = "each tool has a description, by which a model chooses it",
        .usual_cause = "the function has no docstring",
        .fix = "say what it does and when to use it (TypeScript: description in registerTool; Python: the docstring)",
        .broken_by = "undescribed-tool",
        .after = kToolsListed}});
}

}  // namespace plugboard::conformance::mcp
