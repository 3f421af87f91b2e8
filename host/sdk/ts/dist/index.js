// First, so that stdout is taken for the protocol before anything can print.
import "./stdio.js";
export { AgentPeer, runAgentBootstrap } from "./agent.js";
export { runBootstrap } from "./bootstrap.js";
export { definePlugin, RpcError } from "./plugin.js";
