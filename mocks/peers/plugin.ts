// One ora-ipc plugin of the mock host.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { deadlineSeconds, has, type Json } from "./faults.ts";

const MAX_PAYLOAD = 8 * 1024 * 1024;
const [REQUEST, NOTIFICATION] = [1, 3];

export interface Answer {
  id: string;
  message: Json;
}

// Keeps the digits of an integer that a double cannot hold.
function parse(text: string): Json {
  if (has("refuses-lone-surrogates") && text.includes("\\ud83d")) throw new Error("lone surrogate");
  return JSON.parse(text, (_key: string, value: unknown, context?: { source?: string }) =>
    Number.isInteger(value) && !has("rounds-numbers") && !Number.isSafeInteger(value)
      ? (JSON as Json).rawJSON(context?.source)
      : value,
  );
}

export class Plugin {
  readonly exited: Promise<unknown>;
  readonly listeners = new Set<(params: Json) => void>();
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly open = new Map<string, (message: Json) => void>();
  private buffer: Buffer = Buffer.alloc(0);
  private calls = 0;

  constructor(main: string, isRunning: () => boolean) {
    const runtime = [process.env.ORA_BUN_PATH ?? "bun", main];
    // The runtime itself reads ahead on a pipe, so a pipe that is never read takes a helper.
    const [program = "", ...args] = has("ignores-stderr")
      ? ["sh", "-c", 'exec 3>&1; "$@" 2>&1 >&3 | sleep 100', "sh", ...runtime]
      : runtime;
    this.child = spawn(program, args, { detached: true });
    this.exited = new Promise((done) => this.child.on("exit", done));
    this.child.stdin.on("error", () => {});
    this.child.stderr.resume();
    this.child.stdout.on("data", (bytes: Buffer) => this.read(bytes, isRunning()));
    this.child.stdout.on("close", () => {
      if (!has(isRunning() ? "hangs-on-exit" : "hangs-on-early-exit")) this.fail("the plugin ended");
    });
    this.child.on("exit", () => {
      if (!has("watches-only-stdout") && !has("spares-children")) this.kill();
    });
    if (has("orphans-on-sigkill") || has("orphans-on-sigterm")) return;
    const guardian = spawn("sh", ["-c", `read -r _; kill -9 -${this.child.pid}`], { detached: true });
    this.child.on("exit", () => guardian.kill("SIGKILL"));
  }

  send(type: number, message: object): void {
    const payload = Buffer.from(JSON.stringify({ jsonrpc: "2.0", ...message }));
    const header = Buffer.of(0, 0, 0, 0, type);
    header.writeInt32BE(payload.length);
    this.child.stdin.write(Buffer.concat([header, payload]));
  }

  nextId(): string {
    return `h:${this.calls + 1}`;
  }

  // A failure of the plugin comes as an error of the host's own.
  call(method: string, params: unknown, seconds?: number): Promise<Answer> {
    const id = this.nextId();
    this.calls += 1;
    return new Promise((settle) => {
      this.open.set(id, (message) => settle({ id, message }));
      if (seconds)
        setTimeout(() => this.open.get(id)?.({ error: { code: -32603, message: "timed out" } }), seconds * 1000);
      if (this.child.stdout.destroyed) this.fail("the plugin has ended");
      this.send(REQUEST, { id, method, params });
    });
  }

  async stop(): Promise<void> {
    if (!has("kills-at-once")) {
      await this.call("$/deactivate", { reason: "manualStop" }, deadlineSeconds / 3);
      this.send(NOTIFICATION, { method: "$/exit" });
      await Promise.race([this.exited, new Promise((done) => setTimeout(done, deadlineSeconds * 333))]);
    }
    if (!has("never-kills") && !has("spares-children")) this.kill();
  }

  kill(): void {
    try {
      if (this.child.pid) process.kill(-this.child.pid, "SIGKILL");
    } catch {
      // Its group is gone already.
    }
  }

  private fail(message: string): void {
    for (const answer of this.open.values()) answer({ error: { code: -32603, message, ended: true } });
    this.open.clear();
  }

  private read(bytes: Buffer, isRunning: boolean): void {
    this.buffer = has("drops-split-frames") && isRunning ? bytes : Buffer.concat([this.buffer, bytes]);
    try {
      while (this.buffer.length >= 5) {
        const length = this.buffer.readInt32BE();
        if (length > (has("small-messages-only") ? 65536 : MAX_PAYLOAD) && !has("awaits-any-length"))
          throw new Error("bad length");
        if (this.buffer.length < 5 + length) return;
        const text = new TextDecoder("utf-8", { fatal: !has("repairs-bad-utf8") }).decode(
          this.buffer.subarray(5, 5 + length),
        );
        this.buffer = this.buffer.subarray(has("drops-joined-frames") ? this.buffer.length : 5 + length);
        this.take(parse(text), isRunning);
      }
    } catch (error) {
      this.fail(String(error));
      this.kill();
    }
  }

  private take(message: Json, isRunning: boolean): void {
    if (message.method === "acp/event") for (const listener of this.listeners) listener(message.params);
    if (message.method) return;
    if (!this.open.has(message.id) && has("dies-on-stray-reply")) throw new Error("unknown id");
    const deliver = (): void => {
      this.open.get(message.id)?.(message);
      this.open.delete(message.id);
    };
    // Its replies wait in a queue, which the exit does not.
    if (has("loses-last-reply") && isRunning) setTimeout(deliver, 300);
    else deliver();
  }
}
