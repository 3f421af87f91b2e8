// One ora-ipc plugin of the mock host.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { deadlineSeconds, has, type Json } from "./faults.ts";

const MAX_PAYLOAD = 8 * 1024 * 1024;
const HEADER_BYTES = 5;
const REQUEST = 1;
const RESPONSE = 2;
const NOTIFICATION = 3;
// On Windows, Node itself ends a child with its parent.
const HAS_GROUPS = process.platform !== "win32";
// The runtime reads ahead on a pipe, and reaps every child, so these faults take a shell around the plugin.
const WRAPPERS = {
  "ignores-stderr": 'exec 3>&1; "$@" 2>&1 >&3 | sleep 100',
  "leaves-zombies": 'exec 3<&0; "$@" <&3 & exec sleep 100 <&- >&- 3<&-',
};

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
  private unwritten = 0;

  constructor(main: string, isRunning: () => boolean) {
    const runtime = [process.env.ORA_BUN_PATH ?? "bun", main];
    const wrapper = Object.entries(WRAPPERS).find(([fault]) => has(fault))?.[1];
    const [program = "", ...args] = wrapper ? ["sh", "-c", wrapper, "sh", ...runtime] : runtime;
    this.child = spawn(program, args, { detached: HAS_GROUPS });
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
    if (!HAS_GROUPS || has("orphans-on-sigkill") || has("orphans-on-sigterm")) return;
    const guardian = spawn("sh", ["-c", `read -r _; kill -9 -${this.child.pid}`], { detached: true });
    this.child.on("exit", () => guardian.kill("SIGKILL"));
  }

  send(type: number, message: object, onWritten?: () => void): void {
    const payload = Buffer.from(JSON.stringify({ jsonrpc: "2.0", ...message }));
    const header = Buffer.of(0, 0, 0, 0, type);
    header.writeInt32BE(payload.length);
    this.unwritten += 1;
    const write = (bytes: Buffer): void => {
      this.child.stdin.write(bytes, () => {
        this.unwritten -= 1;
        onWritten?.();
      });
    };
    if (has("interleaves-writes") && payload.length > 65536) {
      this.child.stdin.write(header);
      setTimeout(write, 200, payload);
    } else {
      write(Buffer.concat([header, payload]));
    }
  }

  nextId(): string {
    return `h:${this.calls + 1}`;
  }

  // A failure of the plugin comes as an error of the host's own.
  call(method: string, params: unknown, seconds?: number): Promise<Answer> {
    const id = this.nextId();
    this.calls += 1;
    return new Promise((settle) => {
      const register = (): unknown => this.open.set(id, (message) => settle({ id, message }));
      const expire = (): void => {
        if (has("kills-on-deadline") && this.open.has(id)) this.kill();
        this.open.get(id)?.({ error: { code: -32603, message: "timed out" } });
      };
      const startClock = (): void => {
        if (seconds) setTimeout(expire, seconds * 1000);
      };
      if (has("registers-late") && this.calls % 20 === 0) setTimeout(register, 200);
      else register();
      if (!has("deadline-after-write")) startClock();
      if (this.child.stdout.destroyed) this.fail("the plugin has ended");
      this.send(REQUEST, { id, method, params }, has("deadline-after-write") ? startClock : undefined);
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
      if (this.child.pid) process.kill(HAS_GROUPS ? -this.child.pid : this.child.pid, "SIGKILL");
    } catch {
      // Its group is gone already.
    }
  }

  private fail(message: string): void {
    for (const answer of this.open.values()) answer({ error: { code: -32603, message, ended: true } });
    this.open.clear();
  }

  private read(bytes: Buffer, isRunning: boolean): void {
    const piece = has("decodes-each-read") && isRunning ? Buffer.from(bytes.toString()) : bytes;
    this.buffer = has("drops-split-frames") && isRunning ? piece : Buffer.concat([this.buffer, piece]);
    if (has("reads-after-writing") && this.unwritten > 0 && isRunning) {
      setTimeout(() => this.read(Buffer.alloc(0), isRunning), 20);
      return;
    }
    try {
      while (this.buffer.length >= HEADER_BYTES) {
        const length = this.buffer.readInt32BE();
        if (length > (has("small-messages-only") ? 65536 : MAX_PAYLOAD) && !has("awaits-any-length"))
          throw new Error("bad length");
        const end = HEADER_BYTES + length;
        if (this.buffer.length < end) return;
        const decoder = new TextDecoder("utf-8", { fatal: !has("repairs-bad-utf8"), ignoreBOM: true });
        const text = decoder.decode(this.buffer.subarray(HEADER_BYTES, end));
        this.buffer = this.buffer.subarray(has("drops-joined-frames") ? this.buffer.length : end);
        if (has("refuses-trailing-space") && !text.endsWith("}")) throw new Error("text after the message");
        if (!(has("drops-marked-messages") && text.startsWith("\ufeff"))) this.take(parse(text), isRunning);
      }
    } catch (error) {
      this.fail(String(error));
      this.kill();
    }
  }

  private take(message: Json, isRunning: boolean): void {
    if (message.method === "acp/event") for (const listener of this.listeners) listener(message.params);
    if (message.method && message.id && !has("ignores-requests"))
      this.send(RESPONSE, { id: message.id, error: { code: -32601, message: "method not found" } });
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
