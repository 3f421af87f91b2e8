// A plugin from $/initialize to its exit, for plain plugins and agents alike.
import {
  HostLink,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  INVALID_REQUEST,
  METHOD_NOT_FOUND,
  type Request,
  VERSION,
} from "./link.ts";
import {
  type Disposable,
  definedPlugin,
  type ExtensionContext,
  type Params,
  type RequestHandler,
  RpcError,
} from "./plugin.ts";
import { log } from "./stdio.ts";

const LAST_REQUESTS_MS = 1500; // For the requests that were open at the end of stdin.
const CLEAN_UP_MS = 3000;
const LAST_OUTPUT_MS = 1000; // For the host to take it.

// Gives its result as JSON text.
export type Method = (request: Request) => Promise<string>;

// What `work` gives, or undefined if that takes longer than `ms`.
export function within(ms: number, work: Promise<unknown>): Promise<unknown> {
  return Promise.race([work, new Promise((resolve) => setTimeout(resolve, ms))]);
}

function textAt(params: unknown, ...path: string[]): string {
  const value = path.reduce((each, key) => (each as Params)?.[key], params);
  return typeof value === "string" ? value : "";
}

export class Lifecycle {
  readonly host = new HostLink((error) => this.exit(error));
  readonly methods = new Map<string, Method>();
  readonly subscriptions: Disposable[] = [];
  // Runs once the answer to $/activate has been written.
  onActive: () => void = () => {};
  readonly shutdown = new AbortController();
  private phase: "created" | "initialized" | "activating" | "running" | "deactivated" = "created";
  private initializeParams: Params;
  private cleaningUp?: Promise<void>;
  private exiting?: Promise<never>;

  async run(): Promise<never> {
    for (const signal of ["SIGTERM", "SIGINT", "SIGBREAK"]) process.on(signal, () => this.exit());
    try {
      const endedBy = await this.host.read((request) => this.serve(request));
      if (endedBy === "end") await within(LAST_REQUESTS_MS, this.host.settled());
      return this.exit();
    } catch (error) {
      return this.exit(error);
    }
  }

  private async serve(request: Request): Promise<string> {
    const { method, params } = request;
    if (method === "$/initialize" && this.phase === "created") return this.initialize(params);
    if (method === "$/activate" && this.phase === "initialized") return this.activate();
    if (method === "$/deactivate" && this.phase !== "created") return this.cleanUp().then(() => "null");
    if (["$/initialize", "$/activate", "$/deactivate"].includes(method))
      throw new RpcError(INVALID_REQUEST, `${method} is out of order`);
    if (this.phase !== "running") throw new RpcError(INTERNAL_ERROR, `the plugin is ${this.phase}, not running`);
    const served = this.methods.get(method);
    if (served) return served(request);
    if (method === "ping") return this.ping();
    throw new RpcError(METHOD_NOT_FOUND, `method not found: ${method}`);
  }

  private ping(): string {
    const timestamp = Date.now();
    const message = `Hello from ${textAt(this.initializeParams, "plugin", "id")}`;
    // After the response.
    setImmediate(() => this.host.notify("$/hello", JSON.stringify({ message, timestamp })));
    return JSON.stringify({ pong: true, timestamp });
  }

  private initialize(params: Params): string {
    if (params?.wireVersion !== 1) throw new RpcError(INVALID_PARAMS, "this plugin speaks only wireVersion 1");
    this.phase = "initialized";
    this.initializeParams = params;
    return JSON.stringify({
      wireVersion: 1,
      runtimeVersion: VERSION,
      sessionId: params.sessionId,
      plugin: params.plugin,
    });
  }

  // The host hears that the plugin is active only once it is, and hears of a failure.
  private async activate(): Promise<string> {
    this.phase = "activating";
    try {
      await definedPlugin().activate?.(this.context());
    } catch (error) {
      if (!this.cleaningUp) this.phase = "initialized";
      throw error;
    }
    if (!this.cleaningUp) this.phase = "running";
    setImmediate(this.onActive);
    return '{"providers":[]}';
  }

  private context(): ExtensionContext {
    const logger = (level: string) => (message: string) => log(level, message);
    return {
      extensionId: textAt(this.initializeParams, "plugin", "id"),
      extensionPath: textAt(this.initializeParams, "paths", "extensionPath"),
      storagePath: textAt(this.initializeParams, "paths", "storagePath"),
      sessionId: textAt(this.initializeParams, "sessionId"),
      logger: { debug: logger("debug"), info: logger("info"), warn: logger("warn"), error: logger("error") },
      subscriptions: {
        add: (disposable) => {
          this.subscriptions.push(disposable);
          return disposable;
        },
      },
      shutdownSignal: this.shutdown.signal,
      registerHandler: (method: string, handler: RequestHandler) => {
        if (method.startsWith("$/")) throw new Error(`${method} belongs to the lifecycle`);
        this.methods.set(method, async ({ params }) => JSON.stringify(await handler(params)) ?? "null");
      },
      notify: (method, params) => void this.host.notify(method, JSON.stringify(params)),
    };
  }

  private cleanUp(): Promise<void> {
    const steps = this.subscriptions.map((each) => () => each.dispose() as unknown);
    if (this.phase === "running") steps.push(() => definedPlugin().deactivate?.());
    this.phase = "deactivated";
    this.cleaningUp ??= (async () => {
      this.shutdown.abort();
      for (const step of steps.reverse()) {
        // One that fails must not keep the others from running.
        await Promise.resolve()
          .then(step)
          .catch((error) => log("error", `while deactivating: ${error}`));
      }
    })();
    return this.cleaningUp;
  }

  private exit(error?: unknown): Promise<never> {
    this.exiting ??= (async () => {
      if (error) log("error", String(error));
      await within(CLEAN_UP_MS, this.cleanUp());
      await within(LAST_OUTPUT_MS, this.host.settled());
      return process.exit(error ? 1 : 0);
    })();
    return this.exiting;
  }
}
