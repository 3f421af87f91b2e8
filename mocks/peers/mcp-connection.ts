// The mock MCP client's connection to one process of its server.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { has, type Json } from "./faults.ts";

// What a request gets in place of a response.
export const SILENCE = { error: { code: "silence" } };
export const EXIT = { error: { code: "exit" } };

export class Connection {
  onNotification: (message: Json) => void = () => {};
  private readonly server: ChildProcessWithoutNullStreams;
  private readonly open = new Map<unknown, (response: Json) => void>();
  private rest = "";
  lastId = 0;

  constructor(
    program: string,
    private readonly answer: (method: string, params: Json) => Promise<Json>,
  ) {
    this.server = spawn(program);
    this.server.stdin.on("error", () => {});
    this.server.stderr.on("data", () => {
      if (has("fails-on-stderr")) process.exit(1);
    });
    this.server.stdout.setEncoding("utf8").on("data", (text: string) => this.read(text));
    this.server.on("close", () => {
      for (const settle of this.open.values()) settle(EXIT);
    });
    if (has("writes-text")) this.server.stdin.write("Connecting...\n");
  }

  send(message: Json): void {
    this.server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  // With no `seconds`, it waits for ever.
  request(method: string, params: Json, seconds?: number): Promise<Json> {
    const reusesId = has("one-id") && method.startsWith("tools/");
    if (!reusesId) this.lastId += 1;
    const id = reusesId ? 7 : this.lastId;
    this.send({ id, method, params });
    return new Promise((answered) => {
      const settle = (response: Json): void => {
        clearTimeout(timer);
        this.open.delete(id);
        answered(response);
      };
      const timer = seconds === undefined ? undefined : setTimeout(() => settle(SILENCE), seconds * 1000);
      this.open.set(id, settle);
    });
  }

  cancel(requestId: unknown): void {
    this.send({ method: "notifications/cancelled", params: { requestId } });
  }

  close(): void {
    if (has("kills-server")) this.server.kill();
    else this.server.stdin.end();
  }

  private read(text: string): void {
    const lines = (this.rest + text).split("\n");
    this.rest = lines.pop() ?? "";
    if (has("parses-each-read") && this.rest !== "" && this.rest.length < 100) process.exit(1);
    if (has("small-input-buffer") && this.rest.length > 65536) process.exit(1);
    for (const line of lines) {
      const parsed = JSON.parse(line);
      if (!Array.isArray(parsed)) this.take(parsed);
      else if (!has("ignores-batches")) for (const message of parsed) this.take(message);
    }
  }

  private take(message: Json): void {
    const hasId = has("ignores-id-zero") ? Boolean(message.id) : "id" in message;
    if (!message.method) {
      if (!this.open.has(message.id) && has("dies-on-late-response")) process.exit(1);
      this.open.get(message.id)?.(message);
    } else if (hasId) {
      this.answer(message.method, message.params).then((outcome) => this.send({ id: message.id, ...outcome }));
    } else {
      if (message.method.includes("unknown") && has("dies-on-notifications")) process.exit(1);
      if (has("answers-notifications")) this.send({ id: 0, result: {} });
      this.onNotification(message);
    }
  }
}
