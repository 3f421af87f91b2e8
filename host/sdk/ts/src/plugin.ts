// What an author writes against.
export type Params = Record<string, unknown> | undefined;
// Its result is sent as JSON, and `undefined` as null. What it throws becomes an error.
export type RequestHandler = (params: Params) => unknown;

export interface Disposable {
  dispose(): void | Promise<void>;
}

export interface SubscriptionStore {
  // It is disposed when the plugin is deactivated, last first.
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
  // Throws if it would be no valid message.
  notify(method: string, params?: Record<string, unknown>): void;
}

export interface PluginConfig {
  activate?(ctx: ExtensionContext): unknown;
  deactivate?(): unknown;
  // For runAgentBootstrap. By default, ora.agent.cli and ora.agent.args of the package.json in the working directory.
  agentPath?: string;
  agentArgs?: string[];
}

// A handler throws this to choose its error's code. Anything else gets -32603.
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

let defined: PluginConfig = {};

export function definePlugin(config: PluginConfig): void {
  defined = config;
}

export function definedPlugin(): PluginConfig {
  return defined;
}
