// The plugins, hosts and programs that the gateway's tests share.
import assert from "node:assert/strict";
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

export const TOKEN = "a-token-for-tests";

export function newFolder(): string {
  return mkdtempSync(join(tmpdir(), "gateway-"));
}

// It must exit with 0. Gives its stdout.
export async function run([program = "", ...args]: string[], options: SpawnOptions = {}): Promise<string> {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const [out, errors, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  assert.equal(status, 0, `${program} failed: ${out}${errors}`);
  return out;
}

// A data folder with the Executa plugin "shop" and the WebCodex plugin "desk". What their tools say is in no prompt.
export async function installPlugins(): Promise<string> {
  const data = newFolder();
  const greeting = { greeting: `\${params.text}-was-here`, pid: `\${pid}` };
  const text = { type: "string", description: "Who" };
  const common = { name: "greet", description: "Greets someone" };
  const tools = {
    shop: { ...common, parameters: [{ name: "text", ...text }], reply: greeting },
    desk: {
      ...common,
      inputSchema: { type: "object", properties: { text }, required: ["text"] },
      annotations: { readOnlyHint: true },
      reply: { content: [{ type: "text", text: "Greeted" }], structuredContent: greeting },
    },
  };
  for (const [id, dialect] of [
    ["shop", "executa"],
    ["desk", "webcodex"],
  ] as const) {
    const script = join(data, `${id}.json`);
    writeFileSync(script, JSON.stringify({ tools: [tools[id]] }));
    await run(["plugboard-mock", dialect, script, "--install", join(data, "plugins", id)]);
  }
  return data;
}

export class Host {
  private constructor(
    private readonly child: ChildProcess,
    private readonly exited: Promise<unknown>,
    readonly port: string,
  ) {}

  static async start(options: string[]): Promise<Host> {
    const all = ["serve", "--mcp", "--port", "0", "--log-level", "warning", ...options];
    const child = spawn("plugboard", all, { stdio: ["ignore", "pipe", "inherit"] });
    const exited = once(child, "exit");
    for await (const line of createInterface({ input: child.stdout }))
      return new Host(child, exited, new URL(line.replace("listening on ", "")).port);
    throw new Error("plugboard serve did not start");
  }

  get url(): string {
    return `http://localhost:${this.port}/mcp`;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    this.child.kill(signal);
    await this.exited;
  }
}

// The manual's blocks of that language, from the paragraph that starts so. What it tells users is what is tested.
export function blocksInManual(paragraph: string, language: string): string[] {
  const manual = readFileSync("docs/gateway.md", "utf8");
  assert.ok(manual.includes(paragraph), `the manual lacks ${paragraph}`);
  const blocks = manual.slice(manual.indexOf(paragraph)).matchAll(new RegExp(`\`\`\`${language}\n([^\`]*)`, "g"));
  return [...blocks].map((block) => block[1] ?? "");
}
