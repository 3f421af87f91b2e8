// What the author of a plugin with tools writes against.
interface JsonTypes {
  string: string;
  integer: number;
  number: number;
  boolean: boolean;
  array: unknown[];
  object: Record<string, unknown>;
}
export type JsonType = keyof JsonTypes;
export type JsonObject = Record<string, unknown>;

export interface Parameter {
  type: JsonType;
  description: string;
  // True by default.
  required?: boolean;
  // The type of an array's elements, "string" by default.
  items?: JsonType;
}
export type Parameters = Record<string, Parameter>;

type ElementOf<P> = P extends { items: infer Items extends JsonType } ? JsonTypes[Items] : string;
type ValueOf<P extends Parameter> = P["type"] extends "array" ? ElementOf<P>[] : JsonTypes[P["type"]];
export type ArgumentsOf<P extends Parameters> = {
  [Name in keyof P]: P[Name] extends { required: false } ? ValueOf<P[Name]> | undefined : ValueOf<P[Name]>;
};

export interface CallContext {
  // The host's, or else the environment variables that the plugin's `credentials` name. Never log or return them.
  credentials: Record<string, string | undefined>;
}

export interface Tool<P extends Parameters = Parameters> {
  name: string;
  description: string;
  parameters: P;
  run(args: ArgumentsOf<P>, context: CallContext): object | Promise<object>;
}

export interface ToolPlugin {
  name: string;
  version: string;
  description: string;
  tools: Tool[];
  // Their names. An Executa host asks its user for them.
  credentials?: string[];
}

// A tool throws this for a failure that it expects. The model reads the message.
export class ToolFailure extends Error {}

export class InvalidArguments extends Error {}

// Gives `run` the types of its arguments.
export function defineTool<const P extends Parameters>(tool: Tool<P>): Tool {
  return tool as unknown as Tool;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function hasType(value: unknown, type: JsonType): boolean {
  if (type === "integer") return Number.isInteger(value);
  if (type === "array") return Array.isArray(value);
  if (type === "object") return isObject(value);
  return typeof value === type;
}

function checkArgument(name: string, { type, required = true, items = "string" }: Parameter, value: unknown): void {
  if (value === undefined) {
    if (required) throw new InvalidArguments(`${name} is required`);
    return;
  }
  if (!hasType(value, type)) throw new InvalidArguments(`${name} must be of the type ${type}`);
  if (Array.isArray(value) && !value.every((element) => hasType(element, items)))
    throw new InvalidArguments(`${name} must hold only ${items} values`);
}

// Models often write null for what they mean to leave out, so it counts as that.
export async function callTool(tool: Tool, given: JsonObject, context: CallContext): Promise<JsonObject> {
  const args: JsonObject = {};
  for (const [name, parameter] of Object.entries(tool.parameters)) {
    args[name] = Object.hasOwn(given, name) ? (given[name] ?? undefined) : undefined;
    checkArgument(name, parameter, args[name]);
  }
  const result = await tool.run(args as ArgumentsOf<Parameters>, context);
  if (!isObject(result)) throw new TypeError(`${tool.name} must return an object, and not an array or any other value`);
  return result;
}

export function contextFor({ credentials = [] }: ToolPlugin, fromHost: JsonObject = {}): CallContext {
  const fromEnvironment = Object.fromEntries(credentials.map((name) => [name, process.env[name]]));
  return { credentials: { ...fromEnvironment, ...(fromHost as CallContext["credentials"]) } };
}

export function schemaOf({ type, description, items = "string" }: Parameter): JsonObject {
  return type === "array" ? { type, description, items: { type: items } } : { type, description };
}

export function inputSchemaOf({ parameters }: Tool): JsonObject {
  const all = Object.entries(parameters);
  return {
    type: "object",
    properties: Object.fromEntries(all.map(([key, parameter]) => [key, schemaOf(parameter)])),
    required: all.filter(([, parameter]) => parameter.required !== false).map(([key]) => key),
  };
}
