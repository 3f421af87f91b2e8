// A server on loopback, and load on it from wrk.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fromProc, output, program, scratch, write } from "./measure.ts";

export interface Post {
  path: string;
  body: string; // Each request gets a number of its own in place of ID, as the calls of one MCP session need.
  headers?: Record<string, string>;
  expected?: string; // What every reply must have in it.
}
export const ID = "@ID@";

export interface Load {
  perSecond: number;
  p99Microseconds: number;
}

// wrk is slower for each function that it has to call, so it gets only those that it needs.
const WRK_SCRIPT = write(
  "post.lua",
  `wrk.method = "POST"
function response_with(expected)
  return function(status, headers, body)
    if not body:find(expected, 1, true) then io.stderr:write("a wrong reply: ", body) os.exit(1) end
  end
end
wrk.body = io.open(os.getenv("BODY")):read("*a")
if os.getenv("EXPECTED") ~= "" then response = response_with(os.getenv("EXPECTED")) end
if wrk.body:find("${ID}", 1, true) then
  local numbered, last = {}, 0
  function init() for id = 1, 4096 do numbered[id] = wrk.format(nil, nil, nil, (wrk.body:gsub("${ID}", id))) end end
  function request() last = last % #numbered + 1 return numbered[last] end
end
function done(summary, latency)
  local e = summary.errors
  io.write(string.format("\\n%f %f %d", 1e6 * summary.requests / summary.duration, latency:percentile(99),
                         e.connect + e.read + e.write + e.status + e.timeout))
end`,
);

let bodiesWritten = 0;

export class Server {
  constructor(
    readonly child: ChildProcess,
    readonly url: string,
  ) {
    process.on("exit", () => child.kill());
  }

  // One that prints its address.
  static async start([command = "", ...args]: string[]): Promise<Server> {
    const child = spawn(command, args, { stdio: ["ignore", "pipe", "ignore"] });
    const [line] = await once(child.stdout, "data");
    return new Server(child, /http:\/\/[\d.:]+/.exec(String(line))?.[0] ?? "");
  }

  // `plugboard serve`, with a plugin for each key of `manifests`.
  static host(name: string, manifests: Record<string, string>, ...more: string[]): Promise<Server> {
    for (const [id, rest] of Object.entries(manifests))
      write(`${name}/plugins/${id}/plugboard.toml`, `id = "${id}"\n${rest}\n`);
    const options = ["--data-dir", join(scratch, name), "--host", "127.0.0.1", "--port", "0", "--token", ""];
    return Server.start([program("plugboard"), "serve", ...options, ...more]);
  }

  async send({ path, body, headers = {} }: Post): Promise<Response> {
    const response = await fetch(this.url + path, { method: "POST", body: body.replace(ID, "0"), headers });
    if (!response.ok) throw new Error(await response.text());
    return response;
  }

  async post(path: string, body: string): Promise<string> {
    return (await this.send({ path, body })).text();
  }

  // Returns the path of the new instance.
  async startPlugin(id: string): Promise<string> {
    return `/api/plugins/${JSON.parse(await this.post("/api/plugins", JSON.stringify({ id }))).instanceId}`;
  }

  async load({ path, body, headers = {}, expected = "" }: Post, connections: number, seconds: number): Promise<Load> {
    const variables = [`BODY=${write(`body-${bodiesWritten++}`, body)}`, `EXPECTED=${expected}`];
    const options = ["-t1", `-c${connections}`, `-d${seconds}`, "-s", WRK_SCRIPT];
    const headerOptions = Object.entries(headers).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
    const report = await output(["env", ...variables, "wrk", ...options, ...headerOptions, this.url + path]);
    const [perSecond = 0, p99Microseconds = 0, errors] = report
      .slice(report.lastIndexOf("\n") + 1)
      .split(" ")
      .map(Number);
    if (errors !== 0) throw new Error(`requests failed:\n${report}`);
    return { perSecond, p99Microseconds };
  }

  // Of its own process: VmRSS is what it has now, and VmHWM the most that it has had.
  megabytes(field: "VmRSS" | "VmHWM"): number {
    return Number(fromProc(this.child.pid, "status", new RegExp(`${field}:\\s*(\\d+)`))) / 1024;
  }

  async stop(): Promise<void> {
    this.child.kill();
    await once(this.child, "exit");
  }
}

export const ECHO = 'dialect = "ora-ipc"\ncommand = ["bench-echo"]';

// An /invoke that echoes the params in `paramsFile`.
export function invokeEcho(instance: string, paramsFile: string): Post {
  return { path: `${instance}/invoke`, body: `{"method":"echo","params":${readFileSync(paramsFile, "utf8")}}` };
}
