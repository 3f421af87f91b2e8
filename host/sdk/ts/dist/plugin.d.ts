export type Params = Record<string, unknown> | undefined;
export type RequestHandler = (params: Params) => unknown;
export interface Disposable {
    dispose(): void | Promise<void>;
}
export interface SubscriptionStore {
    add<T extends Disposable>(disposable: T): T;
}
export type PluginLogger = Record<"debug" | "info" | "warn" | "error", (message: string) => void>;
export interface ExtensionContext {
    readonly extensionId: string;
    readonly extensionPath: string;
    readonly storagePath: string;
    readonly sessionId: string;
    readonly logger: PluginLogger;
    readonly subscriptions: SubscriptionStore;
    readonly shutdownSignal: AbortSignal;
    registerHandler(method: string, handler: RequestHandler): void;
    notify(method: string, params?: Record<string, unknown>): void;
}
export interface PluginConfig {
    activate?(ctx: ExtensionContext): unknown;
    deactivate?(): unknown;
    agentPath?: string;
    agentArgs?: string[];
}
export declare class RpcError extends Error {
    readonly code: number;
    readonly data?: unknown | undefined;
    constructor(code: number, message: string, data?: unknown | undefined);
}
export declare function definePlugin(config: PluginConfig): void;
export declare function definedPlugin(): PluginConfig;
