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
    required?: boolean;
    items?: JsonType;
}
export type Parameters = Record<string, Parameter>;
type ElementOf<P> = P extends {
    items: infer Items extends JsonType;
} ? JsonTypes[Items] : string;
type ValueOf<P extends Parameter> = P["type"] extends "array" ? ElementOf<P>[] : JsonTypes[P["type"]];
export type ArgumentsOf<P extends Parameters> = {
    [Name in keyof P]: P[Name] extends {
        required: false;
    } ? ValueOf<P[Name]> | undefined : ValueOf<P[Name]>;
};
export interface CallContext {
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
    credentials?: string[];
}
export declare class ToolFailure extends Error {
}
export declare class InvalidArguments extends Error {
}
export declare function defineTool<const P extends Parameters>(tool: Tool<P>): Tool;
export declare function isObject(value: unknown): value is JsonObject;
export declare function callTool(tool: Tool, given: JsonObject, context: CallContext): Promise<JsonObject>;
export declare function contextFor({ credentials }: ToolPlugin, fromHost?: JsonObject): CallContext;
export declare function schemaOf({ type, description, items }: Parameter): JsonObject;
export declare function inputSchemaOf({ parameters }: Tool): JsonObject;
export {};
