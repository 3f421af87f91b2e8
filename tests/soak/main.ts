// Keeps `plugboard serve` under load and faults, then says what went wrong. ci/soak runs it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { GatewayLoad, pluginsToShare } from "./gateway-load.ts";
import { Load } from "./load.ts";
import { HostedPlugin, KINDS, type Kind, type Plugin } from "./plugin.ts";
import { Random } from "./random.ts";
import { MAX_MEMORY_BYTES, processesWith, Server } from "./server.ts";
import { Surroundings } from "./surroundings.ts";

type Usage = ReturnType<Server["usage"]>;

const { values: options } = parseArgs({
  options: {
    program: { type: "string", default: "build/bin/plugboard" },
    seconds: { type: "string", default: "Infinity" },
    calls: { type: "string", default: "Infinity" },
    plugins: { type: "string", default: "200" },
    clients: { type: "string", default: "64" },
    "calls-per-fault": { type: "string", default: "400" },
    seed: { type: "string", default: "1" },
  },
});

function median(numbers: number[]): number {
  return numbers.sort((a, b) => a - b)[numbers.length >> 1] ?? 0;
}

// The first quarter of the run is warm-up. The second is held against the last.
function judgeGrowth(samples: Usage[], problems: string[]): void {
  const quarter = samples.length >> 2;
  if (quarter < 15) {
    console.log("too short to judge memory and descriptors");
    return;
  }
  for (const key of ["kilobytes", "descriptors"] as const) {
    const early = median(samples.slice(quarter, 2 * quarter).map((sample) => sample[key]));
    const late = median(samples.slice(-quarter).map((sample) => sample[key]));
    console.log(`${key}: ${early} in the second quarter, ${late} in the last`);
    if (late > early * 1.1) problems.push(`${key} grew from ${early} to ${late}`);
  }
  // Beside the total, there are the host itself and the copies of the one message that is being handled.
  const peak = samples.at(-1)?.peakKilobytes ?? 0;
  console.log(`kilobytes at the peak: ${peak}`);
  if (peak * 1024 > 3 * MAX_MEMORY_BYTES) problems.push(`the host took ${peak} kilobytes at its peak`);
}

async function soak(server: Server, folder: string, shared: Plugin[]): Promise<string[]> {
  const plugins = Array.from({ length: Number(options.plugins) }, (_, index) => {
    const kind = KINDS[index % KINDS.length] as Kind;
    return new HostedPlugin(server, `${kind}-${index}`, kind, Math.floor(index / KINDS.length) % 4 === 0);
  });
  for (const plugin of plugins) plugin.install(folder);
  const idle = server.usage();
  for (const plugin of plugins) await plugin.start();

  const callsPerFault = Number(options["calls-per-fault"]);
  const random = new Random(Number(options.seed));
  const load = new Load(server, plugins, callsPerFault, random);
  const gatewayLoad = new GatewayLoad(server, shared, callsPerFault, random, load.problems);
  const samples: Usage[] = [];
  const sampler = setInterval(() => samples.push(server.usage()), 1000);
  const end = performance.now() + Number(options.seconds) * 1000;
  const client = async (_: unknown, index: number): Promise<void> => {
    while (performance.now() < end && load.calls < Number(options.calls) && load.problems.length < 20) {
      if (index % 4 === 3) await gatewayLoad.visit();
      else await load.step();
    }
  };
  const loadEnded = new AbortController();
  const clients = Promise.all(Array.from({ length: Number(options.clients) }, client));
  const disturbing = new Surroundings(server, load, folder).disturbUntil(loadEnded.signal);
  await Promise.all([clients.finally(() => loadEnded.abort()), disturbing]);
  clearInterval(sampler);

  const faults = Object.values(load.faults).reduce((sum, count) => sum + count, 0);
  console.log(`${load.calls} calls and ${faults} faults on ${plugins.length} plugins, seed ${options.seed}`);
  console.log(load.outcomes, load.faults);
  console.log(`${gatewayLoad.calls} calls through /mcp on ${shared.length} plugins`);
  console.log(gatewayLoad.outcomes, gatewayLoad.faults);
  judgeGrowth(samples, load.problems);

  const { running } = JSON.parse((await server.request("/api/plugins")).text);
  const ids: string[] = running.map((instance: { pluginId: string }) => instance.pluginId);
  if (new Set(ids).size !== ids.length || !plugins.every(({ id }) => ids.includes(id)))
    load.problems.push(`the instances are not one for each plugin: ${ids}`);
  for (const { instanceId } of running) await server.request(`/api/plugins/${instanceId}/stop`, {});
  // With every instance stopped, each call has ended. The host must have seen as many ends as its clients did.
  const throughGateway = await server.metric("calls_total", 'plugin="shared-');
  if (throughGateway < (gatewayLoad.outcomes.ok ?? 0))
    load.problems.push(`the host counts only ${throughGateway} calls through /mcp`);
  const counted = (await server.metric("calls_total")) - throughGateway;
  if (counted < load.calls || counted > load.calls + load.abandoned)
    load.problems.push(
      `the host counts ${counted} calls, and its clients ${load.calls} and ${load.abandoned} abandoned`,
    );
  await gatewayLoad.endDroppedSessions();
  const waiting = await server.metric("memory_bytes");
  if (waiting > 0) load.problems.push(`${waiting} bytes still count against the total of memory`);
  const held = server.usage().descriptors - (await server.metric("connections"));
  console.log(`descriptors besides connections: ${idle.descriptors} before, ${held} after`);
  // A connection may close between the two looks.
  if (held > idle.descriptors + 4) load.problems.push(`${held - idle.descriptors} descriptors were not closed`);
  return load.problems;
}

const folder = mkdtempSync(join(tmpdir(), "plugboard-soak-"));
const shared = pluginsToShare();
for (const plugin of shared) plugin.install(folder);
const gatewayOptions = [
  "--mcp",
  "--list-timeout",
  "60",
  "--session-timeout",
  "100",
  ...shared.map(({ id }) => `--mcp-plugin=${id}`),
];
const server = await Server.start(options.program, folder, gatewayOptions);
const problems = await soak(server, folder, shared).catch((error) => [String(error)]);
const status = await server.stop();
if (status !== 0) problems.push(`the host did not exit cleanly: ${server.child.signalCode ?? server.child.exitCode}`);
for (const line of processesWith(join(folder, "plugins"))) problems.push(`still running: ${line}`);
rmSync(folder, { recursive: true });
console.log(problems.length === 0 ? "no problems" : problems.join("\n"));
process.exit(problems.length === 0 ? 0 : 1);
