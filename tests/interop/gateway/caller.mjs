// The official client over HTTP. For each name on stdin it calls that tool, and prints the "pid" of the result or the error:
//   node caller.mjs modern|legacy URL TOKEN
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [era, url, token] = process.argv.slice(2);
const client = new Client({ name: "interop", version: "1.0.0" }, { versionNegotiation: { mode: era === "modern" ? "auto" : era } });
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
let connected;
for await (const name of createInterface({ input: process.stdin })) {
  try {
    connected ??= client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
    await connected;
    console.log(String((await client.callTool({ name, arguments: { text: "Ada" } })).structuredContent.pid));
  } catch (error) {
    console.log(JSON.stringify(String(error)));
  }
}
await client.close();
