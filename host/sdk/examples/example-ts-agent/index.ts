// An ora-ipc agent plugin in TypeScript. The SDK starts the ACP agent that package.json names in ora.agent.cli, and
// carries the messages between it and the host. For another agent, change only package.json.
//
//   plugboard prompt ./example-ts-agent Hello
import { runAgentBootstrap } from "@plugboard/plugin-sdk";

runAgentBootstrap();
