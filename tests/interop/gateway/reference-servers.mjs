// The official client uses two reference servers, which are legacy ones, through the gateway:
//   node reference-servers.mjs modern|legacy (URL | COMMAND...)
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [era, target, ...args] = process.argv.slice(2);
const isShared = target.startsWith("http");
const client = new Client(
  { name: "interop", version: "1.0.0" },
  { capabilities: { sampling: {}, elicitation: {}, roots: {} }, versionNegotiation: { mode: era === "modern" ? "auto" : era } },
);
const sample = { role: "assistant", model: "stand-in", content: { type: "text", text: "a sampled answer" } };
client.setRequestHandler("sampling/createMessage", () => sample);
client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "an elicited name" } }));
client.setRequestHandler("roots/list", () => ({ roots: [{ uri: "file:///usr", name: "a listed root" }] }));
const updated = new Promise((heard) => client.setNotificationHandler("notifications/resources/updated", heard));
await client.connect(
  isShared ? new StreamableHTTPClientTransport(new URL(target)) : new StdioClientTransport({ command: target, args }),
);
assert.equal(client.getNegotiatedProtocolVersion(), era === "modern" ? "2026-07-28" : "2025-11-25");

async function call(name, args = {}, options = {}) {
  const result = await client.callTool({ name, arguments: args }, options);
  assert.ok(!result.isError, JSON.stringify(result));
  return result;
}

const names = (await client.listTools()).tools.map((tool) => tool.name);
for (const name of names) assert.match(name, /^(everything|files)__[\w-]+$/);
assert.match(JSON.stringify(await call("files__list_allowed_directories")), /Allowed directories/);
assert.ok("temperature" in (await call("everything__get-structured-content", { location: "Chicago" })).structuredContent);

const steps = [];
const onprogress = ({ progress }) => steps.push(progress);
await call("everything__trigger-long-running-operation", { duration: 0.3, steps: 3 }, { onprogress });
// The client may handle the response before the last report.
assert.deepEqual(steps.slice(0, 2), [1, 2]);

const link = (await call("everything__get-resource-links", { count: 1 })).content.find((block) => block.uri);
const [{ uri }] = (await client.listResources()).resources;
for (const each of [uri, link.uri]) assert.equal((await client.readResource({ uri: each })).contents[0].uri, each);

assert.ok((await client.listPrompts()).prompts.some((prompt) => prompt.name === "everything__args-prompt"));
assert.match(JSON.stringify(await client.getPrompt({ name: "everything__args-prompt", arguments: { city: "Oslo" } })), /Oslo/);
const ref = { type: "ref/prompt", name: "everything__completable-prompt" };
assert.deepEqual((await client.complete({ ref, argument: { name: "department", value: "Eng" } })).completion.values, ["Engineering"]);

await (era === "modern" ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));
await call("everything__toggle-subscriber-updates");
assert.equal((await updated).params.uri, uri);
await call("everything__toggle-subscriber-updates");

// The server has these tools only if it is offered what they need.
assert.equal(names.includes("everything__trigger-sampling-request"), !isShared);
assert.equal(names.includes("everything__get-roots-list"), !isShared && era === "legacy");
if (!isShared) {
  assert.match(JSON.stringify(await call("everything__trigger-sampling-request", { prompt: "?" })), /a sampled answer/);
  assert.match(JSON.stringify(await call("everything__trigger-elicitation-request")), /an elicited name/);
  if (era === "legacy") assert.match(JSON.stringify(await call("everything__get-roots-list")), /a listed root/);
}
await client.close();
