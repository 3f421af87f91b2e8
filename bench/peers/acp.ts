// Updates through the official ACP client:  node acp.mjs AGENT_COMMAND...
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { printRate } from "./rate.ts";

const [program = "", ...args] = process.argv.slice(2);
const child = spawn(program, args);
const stream = ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>);
let updates = 0;

await client({ name: "bench" })
  .onNotification(methods.client.session.update, ({ params: { update } }) => {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text" && update.content.text)
      updates++;
  })
  .connectWith(stream, async (agent) => {
    await agent.request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION });
    const { sessionId } = await agent.request(methods.agent.session.new, { cwd: "/", mcpServers: [] });
    await printRate(async (until) => {
      updates = 0;
      while (performance.now() < until)
        await agent.request(methods.agent.session.prompt, { sessionId, prompt: [{ type: "text", text: "go" }] });
      return updates;
    });
  });
child.stdin.end();
