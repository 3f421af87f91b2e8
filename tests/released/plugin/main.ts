// A plugin that was written on the TypeScript SDK of release 70f2ad3, and uses each of its types.
import { createRequire } from "node:module";
import type {
  Disposable,
  ExtensionContext,
  PluginConfig,
  PluginLogger,
  RequestHandler,
  SubscriptionStore,
} from "@plugboard/plugin-sdk";
import * as sdk from "@plugboard/plugin-sdk";
import * as bootstrap from "@plugboard/plugin-sdk/bootstrap";
import * as agent from "@plugboard/plugin-sdk/bootstrap/agent";
import * as main from "@plugboard/plugin-sdk/bootstrap/main";

interface ReleasedAgentPeer {
  readonly program: string;
  onNotification: (method: string, params?: string) => unknown;
  onRequest: (method: string, params?: string) => Promise<string>;
  onDamaged: (why: Error) => void;
  request: (method: string, params?: string) => Promise<string>;
  notify: (method: string, params?: string) => void;
  checkAlive: () => void;
  stop: () => Promise<void>;
}
type ReleasedRpcError = Error & { readonly code: number; readonly data?: unknown };

[sdk.AgentPeer, agent.AgentPeer] satisfies (new (
  program: string,
  args: string[],
) => ReleasedAgentPeer)[];
sdk.RpcError satisfies new (
  code: number,
  message: string,
  data?: unknown,
) => ReleasedRpcError;
[sdk.runAgentBootstrap, agent.runAgentBootstrap] satisfies (() => Promise<void>)[];
[sdk.runBootstrap, bootstrap.runBootstrap, main.runBootstrap] satisfies (() => Promise<void>)[];

const listExports: RequestHandler = (_params: Record<string, unknown> | undefined) => ({
  ".": Object.keys(sdk),
  "./bootstrap": Object.keys(bootstrap),
  "./bootstrap/main": Object.keys(main),
  "./bootstrap/agent": Object.keys(agent),
  "./package.json": Object.keys(createRequire(import.meta.url)("@plugboard/plugin-sdk/package.json")),
});

const config: PluginConfig = {
  activate(ctx: ExtensionContext) {
    const logger: PluginLogger = ctx.logger;
    const subscriptions: SubscriptionStore = ctx.subscriptions;
    const farewell: Disposable = { dispose: () => logger.debug("disposed") };
    subscriptions.add(farewell);
    logger.info(ctx.extensionId);
    logger.warn(ctx.extensionPath);
    logger.error(ctx.storagePath);
    ctx.notify("awake", { session: ctx.sessionId satisfies string, stopping: ctx.shutdownSignal.aborted });
    ctx.registerHandler("exports", listExports);
  },
  deactivate() {},
  agentPath: "unused",
  agentArgs: ["acp"],
};

sdk.definePlugin(config);
bootstrap.runBootstrap();
