// Our gateway and mcp-proxy, each with the same native MCP server behind it, and a client's calls through them.
import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { program } from "./measure.ts";
import { ID, type Post, Server } from "./server.ts";

export const MCP_ECHO = 'dialect = "mcp"\ncommand = ["bench-mcp-echo"]';

export interface Gateway {
  server: Server;
  tool: string;
}

// A program of bench/servers, which Node runs.
export function peerProgram(name: string): string[] {
  return ["node", resolve("build/bench-servers/node_modules/.bin", name)];
}

export async function startOwnGateway(): Promise<Gateway> {
  return { server: await Server.host("gateway", { p: MCP_ECHO }, "--mcp"), tool: "p__echo" };
}

// It does not tell which port it has got, but in the benchmark's own network every port is free.
export async function startMcpProxy(): Promise<Gateway> {
  const [node = "", script = ""] = peerProgram("mcp-proxy");
  const options = ["--host", "127.0.0.1", "--port", "8080", "--server", "stream", "--no-eventStore"];
  const child = spawn(node, [script, ...options, "--", program("bench-mcp-echo")], { stdio: "ignore" });
  const server = new Server(child, "http://127.0.0.1:8080");
  while (!(await fetch(`${server.url}/ping`).catch(() => false))) {
    if (child.exitCode !== null) throw new Error("mcp-proxy has exited");
    await sleep(50);
  }
  return { server, tool: "echo" };
}

const HEADERS = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
const CLIENT_INFO = { name: "bench", version: "1" };

function request(method: string, params: object): string {
  return `{"jsonrpc":"2.0","id":${ID},"method":"${method}","params":${JSON.stringify(params)}}`;
}

// As a client of revision 2025-11-25 makes it, which opens a session first.
export async function callInSession({ server, tool }: Gateway, toolArguments: object): Promise<Post> {
  const protocolVersion = "2025-11-25";
  const greeting = request("initialize", { protocolVersion, capabilities: {}, clientInfo: CLIENT_INFO });
  const answer = await server.send({ path: "/mcp", body: greeting, headers: HEADERS });
  await answer.text();
  const session = answer.headers.get("Mcp-Session-Id") ?? "";
  const headers = { ...HEADERS, "MCP-Protocol-Version": protocolVersion, "Mcp-Session-Id": session };
  await server.send({ path: "/mcp", body: '{"jsonrpc":"2.0","method":"notifications/initialized"}', headers });
  const body = request("tools/call", { name: tool, arguments: toolArguments });
  return { path: "/mcp", body, headers, expected: "echoed" };
}

// As a client of revision 2026-07-28 makes it.
export function statelessCall({ tool }: Gateway, toolArguments: object): Post {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
  };
  const headers = { ...HEADERS, "MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": tool };
  const body = request("tools/call", { name: tool, arguments: toolArguments, _meta });
  return { path: "/mcp", body, headers, expected: "echoed" };
}
