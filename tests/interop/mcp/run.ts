// Started by ci/interop-mcp, with the programs on PATH and nothing to reach but loopback:  run.ts FOLDER [FILTER]
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { hostServer } from "./hosting.ts";
import { CLIENT_WARNINGS, SERVERS } from "./subjects.ts";

const [folder = "", filter = ""] = process.argv.slice(2);
const config = join(homedir(), "mcp.json");

function writeConfig(): void {
  mkdirSync(join(homedir(), "files"));
  // Otherwise the memory server writes into its package.
  const env = { MEMORY_FILE_PATH: join(homedir(), "memory.jsonl") };
  const entries = SERVERS.map(({ name, command: [command, ...args] }) => [name, { command, args, env, cwd: folder }]);
  writeFileSync(config, JSON.stringify({ mcpServers: Object.fromEntries(entries) }));
}

// It must be conformant, with exactly these warnings. Gives the report.
function check(options: string[], warnings: string[]): { revision?: string } {
  const file = join(homedir(), "report.json");
  const { status, stdout, stderr } = spawnSync("plugboard-check", ["--json", file, ...options], { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  const report = JSON.parse(readFileSync(file, "utf8"));
  const rules: { id: string; status: string; level: string }[] = report.rules;
  const warned = rules.filter((rule) => rule.level !== "info" && ["fail", "blocked"].includes(rule.status));
  if (warned.length !== warnings.length || !warned.every(({ id }) => warnings.includes(id))) assert.fail(stdout);
  console.log(`     ${stdout.trimEnd().split("\n").at(-1)}`);
  return report;
}

let passed = 0;
let failed = 0;
async function attempt(name: string, test: () => unknown): Promise<void> {
  if (!name.includes(filter)) return;
  try {
    const hangs = sleep(600_000, undefined, { ref: false }).then(() => assert.fail("it never ended"));
    await Promise.race([test(), hangs]);
    console.log(`ok   ${name}`);
    passed += 1;
  } catch (error) {
    console.log(`FAIL ${name}: ${error}`);
    failed += 1;
  }
}

async function hostAll(): Promise<void> {
  const options = ["--mcp-config", config, "--data-dir", homedir(), "--port", "0", "--log-level", "warning"];
  const host = spawn("plugboard", ["serve", ...options], { stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(createInterface({ input: host.stdout }), "line");
  for (const server of SERVERS)
    await attempt(`host ${server.name}`, () => hostServer(line.replace("listening on ", ""), server));
  host.kill();
  await once(host, "exit");
}

writeConfig();
await hostAll();
for (const { name, revision, warnings } of SERVERS) {
  await attempt(`check ${name}`, () =>
    assert.equal(check(["--exercise", "--mcp-config", config, name], warnings).revision, revision),
  );
}
for (const [version, warnings] of Object.entries(CLIENT_WARNINGS)) {
  const client = [join(folder, "client.mjs"), version];
  await attempt(`check client ${version}`, () => check(["client", "--", "node", ...client, "{server}"], warnings));
  await attempt(`client ${version} calls our SDK`, () => {
    const { stdout, stderr } = spawnSync("node", [...client, "example-echo", "--dialect", "mcp"], { encoding: "utf8" });
    assert.deepEqual(JSON.parse(stdout || JSON.stringify(stderr)).structuredContent, { text: "hi" });
    // Only a modern result names its server.
    assert.equal(stdout.includes("serverInfo"), version === "2");
  });
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 && passed > 0 ? 0 : 1;
