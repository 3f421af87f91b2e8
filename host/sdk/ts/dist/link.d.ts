import { type Params, RpcError } from "./plugin.ts";
export declare const VERSION = "0.1.0";
export declare const INVALID_REQUEST = -32600;
export declare const METHOD_NOT_FOUND = -32601;
export declare const INVALID_PARAMS = -32602;
export declare const INTERNAL_ERROR = -32603;
export interface Request {
    id: string;
    method: string;
    params: Params;
    paramTexts(): Map<string, string>;
}
export declare class RelayedError extends RpcError {
    readonly text: string;
    constructor(text: string);
}
export declare function errorText(error: unknown): string;
export declare class HostLink {
    private readonly onBroken;
    private readonly open;
    private lastWrite;
    constructor(onBroken: (error: unknown) => void);
    read(serve: (request: Request) => Promise<string>): Promise<"exit" | "end">;
    notify(method: string, params?: string): Promise<void>;
    settled(): Promise<void>;
    private answer;
    private send;
}
