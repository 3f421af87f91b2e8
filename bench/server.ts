// A server on loopback, and load on it from wrk.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { output, program, scratch, write } from "./measure.ts";

export interface Load {
  perSecond: number;
  p99Microseconds: number;
}

const WRK_SCRIPT = write(
  "post.lua",
  `wrk.method = "POST"
function init(args) wrk.body = io.open(args[1]):read("*a") end
function done(summary, latency)
  local e = summary.errors
  io.write(string.format("\\n%f %f %d", 1e6 * summary.requests / summary.duration, latency:percentile(99),
                         e.connect + e.read + e.write + e.status + e.timeout))
end`,
);

export class Server {
  private constructor(
    readonly child: ChildProcess,
    private readonly url: string,
  ) {}

  static async start([command = "", ...args]: string[]): Promise<Server> {
    const child = spawn(command, args, { stdio: ["ignore", "pipe", "ignore"] });
    process.on("exit", () => child.kill());
    const [line] = await once(child.stdout, "data");
    return new Server(child, String(line).replace("listening on ", "").trim());
  }

  // `plugboard serve`, with a plugin for each key of `manifests`.
  static host(name: string, manifests: Record<string, string>): Promise<Server> {
    for (const [id, rest] of Object.entries(manifests))
      write(`${name}/plugins/${id}/plugboard.toml`, `id = "${id}"\ndialect = "ora-ipc"\n${rest}\n`);
    const options = ["--data-dir", join(scratch, name), "--host", "127.0.0.1", "--port", "0", "--token", ""];
    return Server.start([program("plugboard"), "serve", ...options]);
  }

  async post(path: string, body: string): Promise<string> {
    const response = await fetch(`${this.url}/api/plugins${path}`, { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  }

  // Returns the path of the new instance's /invoke.
  async startPlugin(id: string): Promise<string> {
    return `/${JSON.parse(await this.post("", JSON.stringify({ id }))).instanceId}/invoke`;
  }

  async load(path: string, bodyFile: string, connections: number, seconds: number): Promise<Load> {
    const options = ["-t1", `-c${connections}`, `-d${seconds}`, "-s", WRK_SCRIPT];
    const report = await output(["wrk", ...options, `${this.url}/api/plugins${path}`, "--", bodyFile]);
    const [perSecond = 0, p99Microseconds = 0, errors] = report
      .slice(report.lastIndexOf("\n") + 1)
      .split(" ")
      .map(Number);
    if (errors !== 0) throw new Error(`requests failed:\n${report}`);
    return { perSecond, p99Microseconds };
  }

  async stop(): Promise<void> {
    this.child.kill();
    await once(this.child, "exit");
  }
}

export const ECHO = 'command = ["bench-echo"]';

// A file with the body of an /invoke that echoes the params in `paramsFile`.
export function invokeBody(paramsFile: string): string {
  return write(`invoke${paramsFile}`, `{"method":"echo","params":${readFileSync(paramsFile, "utf8")}}`);
}
