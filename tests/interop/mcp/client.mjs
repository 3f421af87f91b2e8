// An official TypeScript client that lists a server's tools, calls echo and prints the result:
//   node client.mjs 1|2 COMMAND...
const [version, command, ...args] = process.argv.slice(2);
const info = { name: "interop", version: "1.0.0" };
const capabilities = { roots: {}, elicitation: { url: {} } };
const options = { timeout: 5000 };

async function onVersion1() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { ElicitRequestSchema, ListRootsRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const client = new Client(info, { capabilities });
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [] }));
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "decline" }));
  return { client, StdioClientTransport, call: (params) => client.callTool(params, undefined, options) };
}

async function onVersion2() {
  const { Client } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const listChanged = { tools: { onChanged: () => {} } };
  const client = new Client(info, { capabilities, listChanged, versionNegotiation: { mode: "auto" } });
  client.setRequestHandler("roots/list", () => ({ roots: [] }));
  client.setRequestHandler("elicitation/create", () => ({ action: "decline" }));
  return { client, StdioClientTransport, call: (params) => client.callTool(params, options) };
}

const { client, StdioClientTransport, call } = await (version === "1" ? onVersion1() : onVersion2());
try {
  await client.connect(new StdioClientTransport({ command, args }), options);
  // Version 1 leaves the paging to its user.
  let page = await client.listTools(undefined, options);
  while (version === "1" && page.nextCursor) page = await client.listTools({ cursor: page.nextCursor }, options);
  console.log(JSON.stringify(await call({ name: "echo", arguments: { text: "hi" } })));
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
} finally {
  await client.close();
}
