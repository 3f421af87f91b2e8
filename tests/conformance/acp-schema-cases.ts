// Prints values of each ACP method, one a line, with the official schema's verdict: {shape, value, valid, mutated}.
// First come those built from the schema, with every variant somewhere; then each of them broken in every place.
// The argument is the schema's file, under build/node_modules.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";

interface Schema {
  $ref?: string;
  type?: string | string[];
  const?: unknown;
  properties?: Record<string, Schema>;
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  "x-method"?: string;
}

const load = createRequire(resolve("build/node_modules/index.js"));
const official = JSON.parse(readFileSync(`build/node_modules/${process.argv[2]}`, "utf8"));
const definitions: Record<string, Schema> = official.$defs;
const ajv = new (load("ajv/dist/2020"))({ strict: false, validateFormats: false }).addSchema(official, "acp");
const SCALARS: Record<string, unknown> = {
  string: "/text",
  integer: 1,
  number: 0.5,
  boolean: true,
  null: null,
  object: {},
};
const STRANGERS = [undefined, null, "word", 7, -1, 0.5, true, [], [7], {}];

// Side by side, so that the count is that of the longest list, not their product.
function zip<T>(lists: unknown[][], combine: (choice: unknown[]) => T): T[] {
  return Array.from({ length: Math.max(1, ...lists.map((list) => list.length)) }, (_, i) =>
    combine(lists.map((list) => list[i % list.length])),
  );
}

function samples(schema: Schema): unknown[] {
  if (schema.$ref) return samples(definitions[schema.$ref.replace("#/$defs/", "")] ?? {});
  if ("const" in schema) return [schema.const];
  const parts = (schema.allOf ?? []).map(samples);
  const variants = schema.anyOf ?? schema.oneOf;
  if (variants) parts.push(variants.flatMap(samples));
  const members = Object.entries(schema.properties ?? {});
  if (members.length)
    parts.push(
      zip(
        members.map(([, member]) => samples(member)),
        (values) => Object.fromEntries(members.map(([name], i) => [name, values[i]])),
      ),
    );
  if (parts.length) return zip(parts, (values) => (values.length === 1 ? values[0] : Object.assign({}, ...values)));
  return [schema.type ?? "string"]
    .flat()
    .flatMap((type) => (type === "array" ? samples(schema.items ?? {}).map((item) => [item]) : [SCALARS[type]]));
}

function* mutations(value: unknown): Generator<unknown> {
  if (typeof value !== "object" || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    for (const changed of [...STRANGERS, ...mutations(member)])
      yield Array.isArray(value) ? [changed ?? null] : { ...value, [key]: changed };
  }
}

const lines = new Set<string>();
for (const [name, schema] of Object.entries(definitions)) {
  if (!schema["x-method"]) continue;
  const shape = `${schema["x-method"]} ${name.endsWith("Response") ? "result" : "params"}`;
  const validate = ajv.getSchema(`acp#/$defs/${name}`);
  for (const sample of samples(schema).filter((each) => validate(each))) {
    for (const value of [sample, ...mutations(sample)]) {
      lines.add(
        JSON.stringify({ shape, value, valid: validate(JSON.parse(JSON.stringify(value))), mutated: value !== sample }),
      );
    }
  }
}
process.stdout.write(`${[...lines].join("\n")}\n`);
