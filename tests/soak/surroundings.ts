// Faults of the host's surroundings, beside the load: of its guardian, its log, its disk and its clients.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Load } from "./load.ts";
import { type Answer, requestText, type Server } from "./server.ts";

const LARGE_BYTES = 12_000_000;
const HOGS = 6;
const PAUSE_BETWEEN_ROUNDS_MS = 20_000;
const FIRST_CREDENTIAL = "sk-first-0123456789abcdef";

const SCRIPT = {
  tools: [
    { name: "large", reply: `\${params.size|fill}` },
    { name: "blanks", do: [{ raw: { repeat: 1_000_000, text: "\n" } }, { reply: 1 }] },
    { name: "notify", do: [{ repeat: 2000, do: { notify: "n", with: { text: `\${10000|fill}` } } }, { reply: 1 }] },
  ],
  on: [{ method: "log", do: [{ log: `used \${params.text}` }, { fail: `used \${params.text|base64}` }] }],
};

export class Surroundings {
  private instance = "";

  constructor(
    private readonly server: Server,
    private readonly load: Load,
    private readonly dataFolder: string,
  ) {}

  // Every fault comes at least once.
  async disturbUntil(end: AbortSignal): Promise<void> {
    this.install("disturbed", ["plugboard-mock", "executa", "script.json"]);
    this.install("broken", ["sh", "-c", "for i in 1 2 3 4 5 6 7 8 9; do printf '%0300d\\n' 0; done >&2"]);
    const started = await this.server.request("/api/plugins", { id: "disturbed" });
    if (started.status !== 200) throw new Error(`the plugin to disturb did not start: ${started.text}`);
    this.instance = `/api/plugins/${JSON.parse(started.text).instanceId}`;
    await this.call("large", { size: 1 }, FIRST_CREDENTIAL);
    const faults = {
      "killed-guardian": () => this.killGuardian(),
      "unread-log": () => this.leaveLogUnread(),
      "unfinished-uploads": () => this.hog((socket) => this.beginUpload(socket)),
      "unread-replies": () => this.hog((socket) => this.askForLargeReply(socket)),
      "stalled-subscribers": () => this.stallSubscribers(),
      "blank-lines": async () => this.expect((await this.call("blanks", {})).status === 200, "a flood's call failed"),
      "damaged-record": () => this.damageRecord(),
      "logged-credential": () => this.logOldCredential(),
    };
    do {
      for (const [name, cause] of Object.entries(faults)) {
        await cause();
        this.load.countFault(name);
      }
    } while (await pause(PAUSE_BETWEEN_ROUNDS_MS, true, { signal: end }).catch(() => false));
    await this.server.request(`${this.instance}/stop`, {});
  }

  private install(id: string, command: string[]): void {
    const folder = join(this.dataFolder, "plugins", id);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "script.json"), JSON.stringify(SCRIPT));
    writeFileSync(
      join(folder, "plugboard.toml"),
      `id = "${id}"\ndialect = "executa"\ncommand = ${JSON.stringify(command)}\ntimeouts = {call = 80}\n`,
    );
  }

  private expect(holds: boolean, problem: string): void {
    if (!holds) this.load.problems.push(problem);
  }

  private call(tool: string, args: object, credential: string = randomUUID()): Promise<Answer> {
    this.load.calls++;
    return this.server.request(`${this.instance}/call`, { tool, arguments: args, credentials: { KEY: credential } });
  }

  private async killGuardian(): Promise<void> {
    const replaced = this.server.logShows("a new one has taken over");
    this.expect(this.server.signalChild(this.server.guardian(), "SIGKILL"), "the host has no guardian");
    await replaced;
  }

  // Each failed check logs 3 KB, and together they fill the pipe.
  private async leaveLogUnread(): Promise<void> {
    this.server.child.stderr?.pause();
    for (let i = 0; i < 100; i++) await this.server.request("/api/plugins/check", { id: "broken" });
    this.server.child.stderr?.resume();
  }

  // Together they ask for more than the total. `begin` gives the start of the host's answer, if there is one.
  private async hog(begin: (socket: Socket) => Promise<string>): Promise<void> {
    const sockets = Array.from({ length: HOGS }, () => this.server.connect());
    const answers = sockets.map(begin);
    const refusals = answers.map(async (answer) => ((await answer).includes("--max-memory") ? true : Promise.reject()));
    const isRefused = await Promise.any(refusals).catch(() => false);
    this.expect(isRefused, "no client was refused for want of memory");
    for (const socket of sockets) socket.destroy();
  }

  private beginUpload(socket: Socket): Promise<string> {
    socket.write(`POST /api/plugins HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${LARGE_BYTES + 1}\r\n\r\n`);
    socket.write(Buffer.alloc(LARGE_BYTES, " "));
    return firstBytes(socket);
  }

  private askForLargeReply(socket: Socket): Promise<string> {
    this.load.abandoned++;
    socket.write(requestText(`${this.instance}/call`, { tool: "large", arguments: { size: LARGE_BYTES } }));
    return firstBytes(socket);
  }

  private async stallSubscribers(): Promise<void> {
    const sockets = Array.from({ length: HOGS }, () => this.server.connect());
    for (const socket of sockets) socket.write(`GET ${this.instance}/events HTTP/1.1\r\nHost: localhost\r\n\r\n`);
    await Promise.all(sockets.map(firstBytes));
    this.expect((await this.call("notify", {})).status === 200, "stalled subscribers have failed a call");
    for (const socket of sockets) socket.destroy();
  }

  private async damageRecord(): Promise<void> {
    const scope = join(this.dataFolder, "plugin-data/disturbed/storage/app");
    mkdirSync(scope, { recursive: true });
    writeFileSync(join(scope, createHash("sha256").update("key").digest("hex")), "{");
    const answer = await this.call("recall", { key: "key" });
    this.expect(answer.text.includes('"exists":false'), `a damaged record gave ${answer.text}`);
  }

  private async logOldCredential(): Promise<void> {
    await Promise.all(Array.from({ length: 30 }, () => this.call("large", { size: 1 })));
    this.load.calls++;
    const failed = await this.server.request(`${this.instance}/invoke`, {
      method: "log",
      params: { text: FIRST_CREDENTIAL },
    });
    const logs = await this.server.request(`${this.instance}/logs`);
    this.expect(JSON.parse(failed.text).error.rpc.message.startsWith("used [redacted]"), `leaked: ${failed.text}`);
    this.expect(!logs.text.includes(FIRST_CREDENTIAL), "a credential is in the log");
  }
}

// Nothing more is read after these.
async function firstBytes(socket: Socket): Promise<string> {
  const [bytes] = await Promise.race([once(socket, "data"), once(socket, "close")]).catch(() => [""]);
  socket.pause();
  return String(bytes).slice(0, 1000);
}
