// Started by ci/interop, with the programs on PATH and nothing to reach but loopback.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { AGENTS, agentEnvironment } from "./agents.ts";
import { startModelServer } from "./model-server.ts";
import { SCENARIOS, Session, startInstance, stopInstance } from "./scenarios.ts";
import { SERVICE_SCENARIOS, serviceManifests } from "./services/scenarios.ts";
import { Tally } from "./tally.ts";

async function startHost(
  env: NodeJS.ProcessEnv,
  manifests: Record<string, string>,
): Promise<{ host: ChildProcess; base: string }> {
  const data = mkdtempSync(join(tmpdir(), "data-"));
  cpSync("host/plugins/agents", join(data, "plugins"), { recursive: true });
  for (const [pluginId, manifest] of Object.entries(manifests)) {
    mkdirSync(join(data, "plugins", pluginId));
    writeFileSync(join(data, "plugins", pluginId, "plugboard.toml"), `id = "${pluginId}"\n${manifest}`);
  }
  const options = ["--data-dir", data, "--port", "0", "--call-timeout", "60", "--log-level", "warning"];
  const host = spawn("plugboard", ["serve", ...options], { env, stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface({ input: host.stdout }))
    return { host, base: line.replace("listening on ", "") };
  throw new Error("plugboard serve did not start");
}

async function runScenarios(base: string, folder: string, env: NodeJS.ProcessEnv): Promise<number> {
  const tally = new Tally();
  for (const agent of AGENTS) {
    const instance = await startInstance(base, agent);
    for (const [name, scenario] of Object.entries(SCENARIOS))
      await tally.attempt(`${agent.pluginId} ${name}`, async () =>
        scenario(await Session.open(instance, agent, folder)),
      );
    await stopInstance(instance);
    if (agent.conformant) {
      const options = ["--dialect", "acp", "--exercise", "--", ...(agent.command ?? [])];
      await tally.attempt(`${agent.pluginId} is conformant`, async () =>
        assert.equal(await runCommand("plugboard-check", options, env), 0),
      );
    }
  }
  for (const [name, scenario] of Object.entries(SERVICE_SCENARIOS))
    await tally.attempt(name, () => scenario(base, folder));
  return tally.finish();
}

async function runCommand(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const [status] = await once(spawn(program, args, { env, stdio: "inherit" }), "exit");
  return status ?? 1;
}

const model = await startModelServer();
const env = { ...process.env, ...agentEnvironment(model.url) };
const [program, ...args] = process.argv.slice(2);
const manifests = program ? {} : serviceManifests(model.url);
for (const { pluginId, command } of AGENTS) {
  if (command) manifests[pluginId] = `dialect = "acp"\ncommand = ${JSON.stringify(command)}\n`;
}
const { host, base } = await startHost(env, manifests);
const hostExited = once(host, "exit");
const folder = mkdtempSync(join(tmpdir(), "work-"));
try {
  process.exitCode = await (program
    ? runCommand(program, args, { ...env, BASE: base, CWD: folder })
    : runScenarios(base, folder, env));
} finally {
  host.kill();
  await hostExited;
  model.stop();
}
