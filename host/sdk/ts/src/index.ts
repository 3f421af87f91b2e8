// First, so that stdout is taken for the protocol before anything can print.
import "./stdio.ts";

export { AgentPeer, runAgentBootstrap } from "./agent.ts";
export { runBootstrap } from "./bootstrap.ts";
export type {
  Disposable,
  ExtensionContext,
  PluginConfig,
  PluginLogger,
  RequestHandler,
  SubscriptionStore,
} from "./plugin.ts";
export { definePlugin, RpcError } from "./plugin.ts";
