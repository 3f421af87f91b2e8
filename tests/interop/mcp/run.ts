// Started by ci/interop-mcp, with the programs on PATH and nothing to reach but loopback:  run.ts FOLDER [FILTER]
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Tally } from "../tally.ts";
import { hostServer } from "./hosting.ts";
import { CLIENT_WARNINGS, SERVERS } from "./subjects.ts";

const [folder = "", filter = ""] = process.argv.slice(2);
const tally = new Tally(filter);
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

async function hostAll(): Promise<void> {
  const options = ["--mcp-config", config, "--data-dir", homedir(), "--port", "0", "--log-level", "warning"];
  const host = spawn("plugboard", ["serve", ...options], { stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(createInterface({ input: host.stdout }), "line");
  for (const server of SERVERS)
    await tally.attempt(`host ${server.name}`, () => hostServer(line.replace("listening on ", ""), server));
  host.kill();
  await once(host, "exit");
}

writeConfig();
await hostAll();
for (const { name, revision, warnings } of SERVERS) {
  await tally.attempt(`check ${name}`, () =>
    assert.equal(check(["--exercise", "--mcp-config", config, name], warnings).revision, revision),
  );
}
for (const [version, warnings] of Object.entries(CLIENT_WARNINGS)) {
  const client = [join(folder, "client.mjs"), version];
  await tally.attempt(`check client ${version}`, () =>
    check(["client", "--", "node", ...client, "{server}"], warnings),
  );
  await tally.attempt(`client ${version} calls our SDK`, () => {
    const { stdout, stderr } = spawnSync("node", [...client, "example-echo", "--dialect", "mcp"], { encoding: "utf8" });
    assert.deepEqual(JSON.parse(stdout || JSON.stringify(stderr)).structuredContent, { text: "hi" });
    // Only a modern result names its server.
    assert.equal(stdout.includes("serverInfo"), version === "2");
  });
}
process.exitCode = tally.finish();
