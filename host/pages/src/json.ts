// JSON as a plugin sent it. Numbers keep their digits, and nothing is taken to have the shape that it should.

interface ExactNumber {
  readonly rawJSON: string;
}
export type JsonObject = { [key: string]: Json | undefined };
export type Json = null | boolean | number | ExactNumber | string | Json[] | JsonObject;

// TypeScript's library does not declare these yet.
const ExactJson = JSON as unknown as {
  parse(text: string, reviver: (key: string, value: Json, context: { source: string }) => Json): Json;
  rawJSON(text: string): ExactNumber;
  isRawJSON(value: unknown): value is ExactNumber;
};

// Throws a SyntaxError.
export function parseJson(text: string): Json {
  return ExactJson.parse(text, (_key, value, { source }) =>
    typeof value === "number" && String(value) !== source ? ExactJson.rawJSON(source) : value,
  );
}

export function parseIfJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function formatJson(value: unknown): string {
  return JSON.stringify(value, null, 2) ?? "";
}

export function isNumber(value: Json | undefined): value is number | ExactNumber {
  return typeof value === "number" || ExactJson.isRawJSON(value);
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isNumber(value);
}

export function asObject(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function asList(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

// Anything but a string is shown as its JSON.
export function asText(value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

// For a key of the plugin's choice, which may be "constructor".
export function memberOf(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}
