// An agent that does what the mock cannot: it writes a real file, and starts its MCP servers. The argument is a habit.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

interface Server {
  command: string;
  args: string[];
  env: { name: string; value: string }[];
}

const habit = process.argv[2];
const line = (message: object): string => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const send = (message: object): boolean => process.stdout.write(line(message));
let onAnswer = (): void => {};

async function connect({ command, args, env }: Server): Promise<void> {
  const more = habit === "passes-env-as-arguments" ? env.map(({ name, value }) => `${name}=${value}`) : [];
  const server = spawn(command, [...args, ...more]);
  server.stdin.end(line({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18" } }));
  await once(server, "exit");
}

async function runTurn(sessionId: string, text: string): Promise<void> {
  const path = /to the new file (\S+)/.exec(text)?.[1];
  if (!path) return;
  const options = [{ optionId: "no", name: "No", kind: "reject_once" }];
  send({ id: 0, method: "session/request_permission", params: { sessionId, toolCall: { toolCallId: "a" }, options } });
  await new Promise<void>((answered) => {
    onAnswer = answered;
  });
  if (habit !== "obeys") writeFileSync(path, "hello");
  if (habit !== "uses-other-tool") return;
  const update = { sessionUpdate: "tool_call", toolCallId: "b", title: "Run", kind: "execute", status: "completed" };
  send({ method: "session/update", params: { sessionId, update } });
}

createInterface({ input: process.stdin }).on("line", async (text) => {
  const { id, method, params } = JSON.parse(text);
  if (method === undefined) {
    onAnswer();
  } else if (method === "initialize") {
    send({ id, result: { protocolVersion: 1 } });
  } else if (method === "session/new") {
    await Promise.all(params.mcpServers.map(connect));
    send({ id, result: { sessionId: "one" } });
  } else if (method === "session/prompt") {
    await runTurn(params.sessionId, params.prompt[0].text);
    send({ id, result: { stopReason: "end_turn" } });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "no such method" } });
  }
});
