import { AgentPeer } from "./agent-peer.ts";
export { AgentPeer };
export declare function runAgentBootstrap(): Promise<void>;
