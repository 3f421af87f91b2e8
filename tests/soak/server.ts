// The host under a soak: its process, its API and what it holds.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect, type Socket } from "node:net";

// Far past every deadline of the host, so a request that takes this long is lost.
const PATIENCE_MS = 90_000;

export const MAX_MEMORY_BYTES = 48 * 1024 * 1024;

export interface Answer {
  status: number;
  text: string;
}

export class Server {
  private constructor(
    readonly child: ChildProcess,
    readonly url: URL,
  ) {}

  static async start(program: string, dataFolder: string, more: string[]): Promise<Server> {
    const options = ["--data-dir", dataFolder, "--port", "0", "--stop-timeout", "0.2", "--start-timeout", "60"];
    options.push("--max-memory", String(MAX_MEMORY_BYTES), ...more);
    const child = spawn(program, ["serve", ...options], { stdio: ["ignore", "pipe", "pipe"] });
    // Its log is of the faults that we cause. Anything else on stderr is news.
    child.stderr.on("data", (bytes: Buffer) => {
      if (/Sanitizer|runtime error|terminate called/.test(bytes.toString())) process.stderr.write(bytes);
    });
    const [line] = await once(child.stdout, "data");
    return new Server(child, new URL(String(line).replace("listening on ", "").trim()));
  }

  fetch(path: string, options: RequestInit): Promise<Response> {
    return fetch(new URL(path, this.url), { ...options, signal: options.signal ?? AbortSignal.timeout(PATIENCE_MS) });
  }

  async request(path: string, body?: object): Promise<Answer> {
    const response = await this.fetch(path, { method: body ? "POST" : "GET", body: body && JSON.stringify(body) });
    return { status: response.status, text: await response.text() };
  }

  connect(): Socket {
    return connect(Number(this.url.port), this.url.hostname).on("error", () => {});
  }

  // From now on. A line that two reads share is still found.
  logShows(part: string): Promise<void> {
    return new Promise((found, lost) => {
      let recent = "";
      const timer = setTimeout(() => lost(new Error(`the log never said: ${part}`)), PATIENCE_MS);
      const look = (bytes: Buffer): void => {
        recent = recent.slice(-part.length) + bytes.toString();
        if (!recent.includes(part)) return;
        clearTimeout(timer);
        this.child.stderr?.off("data", look);
        found();
      };
      this.child.stderr?.on("data", look);
    });
  }

  guardian(): number {
    const children = readFileSync(`/proc/${this.child.pid}/task/${this.child.pid}/children`, "utf8").split(" ");
    return Number(children.find((pid) => readOfProcess(pid, "comm") === "pb-guardian\n"));
  }

  // Sends all of a request but its last `cut` bytes, and hangs up.
  async abandon(path: string, body: object, cut: number): Promise<void> {
    const text = requestText(path, body);
    const socket = this.connect();
    await new Promise((sent) => socket.write(text.slice(0, text.length - cut), sent));
    socket.destroy();
  }

  // The sum over the samples of a metric that have `part` in them.
  async metric(name: string, part = ""): Promise<number> {
    const lines = (await this.request("/metrics")).text.split("\n");
    const samples = lines.filter((line) => line.split(/[{ ]/)[0] === `plugboard_${name}` && line.includes(part));
    return samples.reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(" "))), 0);
  }

  usage(): { kilobytes: number; peakKilobytes: number; descriptors: number } {
    const status = readFileSync(`/proc/${this.child.pid}/status`, "utf8");
    return {
      kilobytes: Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]),
      peakKilobytes: Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]),
      descriptors: readdirSync(`/proc/${this.child.pid}/fd`).length,
    };
  }

  // Only while it is still a child of the host, as its id may have gone to a stranger.
  signalChild(pid: number, signal: NodeJS.Signals): boolean {
    try {
      const parent = /PPid:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
      return Number(parent) === this.child.pid && process.kill(pid, signal);
    } catch {
      return false;
    }
  }

  async stop(): Promise<number | null> {
    if (this.child.exitCode !== null || this.child.signalCode !== null) return null;
    this.child.kill("SIGTERM");
    return (await once(this.child, "exit"))[0];
  }
}

export function requestText(path: string, body: object): string {
  const json = JSON.stringify(body);
  return `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`;
}

// Empty if the process has gone.
function readOfProcess(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

// The command lines, of all processes, that have `text` in them.
export function processesWith(text: string): string[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => readOfProcess(pid, "cmdline").replaceAll("\0", " "))
    .filter((line) => line.includes(text));
}
