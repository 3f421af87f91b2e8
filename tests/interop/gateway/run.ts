// Started by ci/interop-gateway, with the programs on PATH and nothing to reach but loopback:  run.ts FOLDER [FILTER]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "../model-server.ts";
import { Tally } from "../tally.ts";
import { AGENTS, callThrough } from "./agents.ts";
import { passSuite, REQUIRED } from "./conformance.ts";
import { Host, installPlugins, newFolder, run, TOKEN } from "./setup.ts";
import { surviveKill } from "./two-hosts.ts";

const [folder = "", filter = ""] = process.argv.slice(2);
const tally = new Tally(filter);
const data = await installPlugins();

async function check(options: string[]): Promise<void> {
  const gateway = ["plugboard", "mcp", "--data-dir", data, ...options];
  const report = await run([
    "plugboard-check",
    "--dialect",
    "mcp",
    "--exercise",
    "--fail-on",
    "should",
    "--",
    ...gateway,
  ]);
  console.log(`     ${report.trimEnd().split("\n").at(-1)}`);
}

async function useReferenceServers(era: string, transport: string): Promise<void> {
  const work = newFolder();
  const entry = (name: string, ...args: string[]): object => ({
    command: "node",
    args: [join(folder, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
  });
  const config = join(work, "mcp.json");
  writeFileSync(
    config,
    JSON.stringify({ mcpServers: { everything: entry("everything"), files: entry("filesystem", work) } }),
  );
  const options = ["--data-dir", work, "--mcp-config", config, "--list-timeout", "60"];
  const host = transport === "HTTP" ? await Host.start(options) : undefined;
  const target = host ? [host.url] : ["plugboard", "mcp", ...options];
  await run(["node", join(folder, "reference-servers.mjs"), era, ...target]).finally(() => host?.stop());
}

for (const revision of Object.keys(REQUIRED) as (keyof typeof REQUIRED)[])
  await tally.attempt(`the conformance suite of ${revision}`, () => passSuite(folder, revision));

await tally.attempt("check one plugin", () => check(["shop"]));
await tally.attempt("check plugins of three dialects", async () => {
  const server = join(newFolder(), "notes");
  await run(["plugboard-mock", "mcp", "--install", server]);
  await check(["shop", "desk", server]);
});

for (const era of ["modern", "legacy"]) {
  for (const transport of ["stdio", "HTTP"])
    await tally.attempt(`reference servers for a ${era} client on ${transport}`, () =>
      useReferenceServers(era, transport),
    );
}

const model = await startModelServer();
const modelUrl = model.url;
const shared = await Host.start(["--data-dir", data, "--token", TOKEN]);
for (const agent of AGENTS) {
  for (const tool of ["shop__greet", "desk__greet"]) {
    await tally.attempt(`${agent.name} calls ${tool} on stdio`, () => callThrough(agent, tool, { modelUrl, data }));
    await tally.attempt(`${agent.name} calls ${tool} on HTTP`, () =>
      callThrough(agent, tool, { modelUrl, data, host: shared }),
    );
  }
}
await shared.stop();
model.stop();

await tally.attempt("two hosts behind nginx", () => surviveKill(folder, data));
process.exitCode = tally.finish();
