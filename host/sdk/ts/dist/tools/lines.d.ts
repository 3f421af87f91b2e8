import { type JsonObject } from "./definition.ts";
export declare const INVALID_REQUEST = -32600;
export declare const METHOD_NOT_FOUND = -32601;
export declare const INVALID_PARAMS = -32602;
export type Methods = Record<string, (params: JsonObject) => unknown>;
export declare function objectIn(params: JsonObject, name: string): JsonObject;
export interface Service {
    methods: Methods;
    cancelMethod?: string;
    takesBatches?: () => boolean;
}
export declare function serveLines(service: Service): Promise<void>;
