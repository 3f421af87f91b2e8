// The mock client's files and terminals.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { has, type Json } from "./faults.ts";

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

interface Terminal {
  child: ChildProcess;
  output: Buffer[];
  limit: number;
  closed: Promise<unknown>;
}
const terminals = new Map<string, Terminal>();

function terminalOf(params: Json): Terminal {
  const terminal = terminals.get(params.terminalId);
  if (!terminal) throw new RpcError(has("unknown-terminal-as-fault") ? -32603 : -32002, "no such terminal");
  return terminal;
}

export const SERVICES: Record<string, (params: Json) => Json> = {
  "fs/write_text_file": ({ path, content }) => {
    if (has("writes-existing-only") && !existsSync(path)) throw new RpcError(-32002, "no such file");
    writeFileSync(path, content);
    return {};
  },
  "fs/read_text_file": ({ path, line = 1, limit = Number.POSITIVE_INFINITY }) => {
    if (!existsSync(path)) throw new RpcError(has("missing-file-as-fault") ? -32603 : -32002, "no such file");
    const first = has("lines-from-zero") ? line : line - 1;
    return {
      content: readFileSync(path, "utf8")
        .split("\n")
        .slice(first, first + limit)
        .join("\n"),
    };
  },
  "terminal/create": async ({ command, args = [], outputByteLimit = Number.POSITIVE_INFINITY }) => {
    const child = spawn(command, args);
    const terminal: Terminal = { child, output: [], limit: outputByteLimit, closed: once(child, "close") };
    child.stdout.on("data", (bytes: Buffer) => terminal.output.push(bytes));
    if (has("waits-for-command")) await terminal.closed;
    terminals.set(`terminal-${child.pid}`, terminal);
    return { terminalId: `terminal-${child.pid}` };
  },
  "terminal/output": (params) => {
    const { output, limit } = terminalOf(params);
    const bytes = Buffer.concat(output);
    let start = Math.max(0, bytes.length - limit);
    while (!has("cuts-characters") && ((bytes[start] ?? 0) & 0xc0) === 0x80) start += 1;
    return { output: bytes.subarray(start).toString(), truncated: start > 0 };
  },
  "terminal/wait_for_exit": async (params) => {
    await terminalOf(params).closed;
    return { exitCode: terminalOf(params).child.exitCode };
  },
  "terminal/release": (params) => {
    terminalOf(params).child.kill();
    terminals.delete(params.terminalId);
    return {};
  },
};
