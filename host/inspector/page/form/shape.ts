// What a form needs to know of a JSON Schema. The host does the validating.

import {
  asList,
  asObject,
  asText,
  isNumber,
  isObject,
  type Json,
  type JsonObject,
  memberOf,
} from "../../../pages/src/json.ts";

// A reference may lead round in a circle.
const MAX_STEPS = 16;
const BOUNDS = {
  minimum: "at least",
  maximum: "at most",
  exclusiveMinimum: "above",
  exclusiveMaximum: "below",
  pattern: "like",
};

export interface Shape {
  // "json" is for all that has no control of its own.
  kind: "text" | "number" | "choice" | "object" | "list" | "json";
  schema: JsonObject;
  choices: Json[];
}

// Only within the schema itself.
function referredTo(reference: string, root: JsonObject): Json | undefined {
  if (!reference.startsWith("#")) return undefined;
  const keys = reference.split("/").slice(1);
  return keys.reduce<Json | undefined>((parent, key) => {
    const name = key.replaceAll("~1", "/").replaceAll("~0", "~");
    return Array.isArray(parent) ? parent[Number(name)] : memberOf(asObject(parent), name);
  }, root);
}

// Follows references, and alternatives of which all but one are null, as generators write what is optional.
function unwrapped(wrapped: Json | undefined, root: JsonObject): JsonObject {
  let schema = asObject(wrapped);
  for (let step = 0; step < MAX_STEPS; step += 1) {
    const { $ref, anyOf, oneOf, allOf, ...own } = schema;
    const alternatives = asList(anyOf ?? oneOf ?? allOf).filter((each) => asObject(each).type !== "null");
    if (typeof $ref === "string") schema = { ...asObject(referredTo($ref, root)), ...own };
    else if (alternatives.length === 1) schema = { ...asObject(alternatives[0]), ...own };
    else break;
  }
  return schema;
}

function typesOf(schema: JsonObject): string[] {
  return [schema.type ?? []]
    .flat()
    .map(asText)
    .filter((type) => type !== "null");
}

function choicesOf(schema: JsonObject): Json[] {
  if (schema.const !== undefined) return [schema.const];
  if (schema.enum !== undefined) return asList(schema.enum);
  if (typesOf(schema).join() === "boolean") return [true, false];
  const constants = asList(schema.anyOf ?? schema.oneOf).map((each) => asObject(each).const);
  return constants.every((each) => each !== undefined) ? constants : [];
}

function kindOf(schema: JsonObject): Shape["kind"] {
  const type = typesOf(schema).join();
  if (type === "string") return "text";
  if (type === "number" || type === "integer") return "number";
  if (type === "array") return isObject(schema.items) && schema.prefixItems === undefined ? "list" : "json";
  const hasProperties = Object.keys(asObject(schema.properties)).length > 0;
  return hasProperties && (type === "object" || type === "") ? "object" : "json";
}

export function shapeOf(wrapped: Json | undefined, root: JsonObject): Shape {
  const schema = unwrapped(wrapped, root);
  const choices = choicesOf(schema);
  return { kind: choices.length > 0 ? "choice" : kindOf(schema), schema, choices };
}

// Whether its control can show the value.
export function fits({ kind, choices }: Shape, value: Json | undefined): boolean {
  if (value === undefined || kind === "json") return true;
  if (kind === "choice") return choices.some((choice) => JSON.stringify(choice) === JSON.stringify(value));
  // A text field would change its line ends.
  if (kind === "text") return typeof value === "string" && !value.includes("\r");
  if (kind === "number") return isNumber(value);
  return kind === "list" ? Array.isArray(value) : isObject(value);
}

export function blankValue({ kind, choices }: Shape): Json {
  return { text: "", number: 0, choice: choices[0] ?? null, object: {}, list: [], json: null }[kind];
}

// Such as "integer, at least 1".
export function describeType({ schema }: Shape): string {
  // Zod gives every integer the bounds of a safe one, which tell the reader nothing.
  const isTelling = (bound: Json | undefined) =>
    bound !== undefined && Math.abs(Number(asText(bound))) !== Number.MAX_SAFE_INTEGER;
  const bounds = Object.entries(BOUNDS).filter(([keyword]) => isTelling(schema[keyword]));
  const parts = [
    typesOf(schema).join(" or "),
    asText(schema.format),
    ...bounds.map(([keyword, words]) => `${words} ${asText(schema[keyword])}`),
  ];
  return parts.filter(Boolean).join(", ");
}
