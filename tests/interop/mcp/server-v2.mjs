// A server of both eras on version 2 of the official TypeScript SDK.
import { setTimeout as sleep } from "node:timers/promises";
import { inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const asText = (text) => ({ content: [{ type: "text", text }] });

async function count({ mcpReq: { _meta, signal, notify } }) {
  signal.addEventListener("abort", () => console.error("count was cancelled"));
  const progressToken = _meta?.progressToken;
  for (let progress = 1; progress <= 4; progress += 1) {
    if (progressToken !== undefined)
      await notify({ method: "notifications/progress", params: { progressToken, progress } });
    await sleep(250, undefined, { signal });
  }
  return asText("counted");
}

function showRoots({ mcpReq: { inputResponses } }) {
  if (inputResponses?.roots) return asText(JSON.stringify(inputResponses.roots));
  return inputRequired({ inputRequests: { roots: inputRequired.listRoots() }, requestState: "asked" });
}

serveStdio(() => {
  const server = new McpServer({ name: "on-sdk-2", version: "1.0.0" });
  server.registerTool(
    "add",
    {
      description: "Adds two numbers",
      inputSchema: z.object({ a: z.number(), b: z.number() }),
      outputSchema: z.object({ sum: z.number() }),
    },
    ({ a, b }) => ({ ...asText(JSON.stringify({ sum: a + b })), structuredContent: { sum: a + b } }),
  );
  server.registerTool("count", { description: "Counts to four" }, count);
  server.registerTool("roots", { description: "Asks for the roots" }, showRoots);
  const hidden = server.registerTool("hidden", { description: "Comes later" }, () => asText("found"));
  hidden.disable();
  server.registerTool("reveal", { description: "Adds a tool" }, () => {
    hidden.enable();
    return asText("revealed");
  });
  server.registerResource("greeting", "test://greeting", {}, ({ href }) => ({
    contents: [{ uri: href, text: "Hello" }],
  }));
  server.registerPrompt("greet", { argsSchema: z.object({ who: z.string() }) }, ({ who }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Greet ${who}` } }],
  }));
  return server;
});
