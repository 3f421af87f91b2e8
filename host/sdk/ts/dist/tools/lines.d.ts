import { type JsonObject } from "./definition.ts";
export declare const METHOD_NOT_FOUND = -32601;
export declare const INVALID_PARAMS = -32602;
export type Methods = Record<string, (params: JsonObject) => unknown>;
export declare function objectIn(params: JsonObject, name: string): JsonObject;
export declare function serveMethods(methods: Methods, cancelMethod?: string): Promise<void>;
