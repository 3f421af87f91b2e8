// A server on version 1 of the official TypeScript SDK.
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const asText = (text) => ({ content: [{ type: "text", text }] });
const server = new McpServer({ name: "on-sdk-1", version: "1.0.0" });

server.registerTool(
  "add",
  { description: "Adds two numbers", inputSchema: { a: z.number(), b: z.number() }, outputSchema: { sum: z.number() } },
  ({ a, b }) => ({ ...asText(JSON.stringify({ sum: a + b })), structuredContent: { sum: a + b } }),
);
server.registerTool("count", { description: "Counts to four" }, async ({ _meta, signal, sendNotification }) => {
  signal.addEventListener("abort", () => console.error("count was cancelled"));
  const progressToken = _meta?.progressToken;
  for (let progress = 1; progress <= 4; progress += 1) {
    if (progressToken !== undefined)
      await sendNotification({ method: "notifications/progress", params: { progressToken, progress } });
    await sleep(250, undefined, { signal });
  }
  return asText("counted");
});
const hidden = server.registerTool("hidden", { description: "Comes later" }, () => asText("found"));
hidden.disable();
server.registerTool("reveal", { description: "Adds a tool" }, () => {
  hidden.enable();
  return asText("revealed");
});
server.registerResource("greeting", "test://greeting", {}, ({ href }) => ({ contents: [{ uri: href, text: "Hello" }] }));
server.registerPrompt("greet", { argsSchema: { who: z.string() } }, ({ who }) => ({
  messages: [{ role: "user", content: { type: "text", text: `Greet ${who}` } }],
}));

await server.connect(new StdioServerTransport());
