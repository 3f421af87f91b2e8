// Memory and idle time: of a host with many instances, and of the two gateways.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { milliseconds, note } from "./figures.ts";
import { callInSession, startMcpProxy, startOwnGateway } from "./gateways.ts";
import { fromProc, sample } from "./measure.ts";
import { ECHO, Server } from "./server.ts";

const IDLE_SECONDS = 3;
const MOST_INSTANCES = 10_000;

// Of all its threads.
function cpuNanoseconds(pid: number | undefined): number {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce((sum, thread) => sum + Number(fromProc(pid, `task/${thread}/schedstat`, /(\d+)/)), 0);
}

// Gives the host's refusal, if it has no room for another.
async function tryToStart(host: Server): Promise<string | undefined> {
  return host.startPlugin("p").then(
    () => undefined,
    (refusal: Error) => JSON.parse(refusal.message).error.message,
  );
}

export async function manyInstances(): Promise<void> {
  const host = await Server.host("many", { p: ECHO }, "--max-instances", `${MOST_INSTANCES}`);
  const pid = host.child.pid;
  const guardian = Number(fromProc(pid, `task/${pid}/children`, /(\d+)/));
  const megabytes = (): number =>
    host.megabytes("VmRSS") + Number(fromProc(guardian, "status", /VmRSS:\s*(\d+)/)) / 1024;
  await host.startPlugin("p");
  const withOne = megabytes();
  note("memory of a host and its guardian with one idle plugin, MB", withOne);
  let count = 1;
  for (; count < MOST_INSTANCES; count++) {
    const refusal = await tryToStart(host);
    if (refusal === undefined) continue;
    console.error(`instance ${count + 1} was refused: ${refusal}`);
    break;
  }
  note(`instances that it could start, of ${MOST_INSTANCES}`, count);
  note("its memory with those, MB", megabytes());
  note("that for each, KB", (1024 * (megabytes() - withOne)) / count);
  // Each connection has a timer, and each call leaves one that ends with its deadline.
  await sleep(11_000);
  const before = cpuNanoseconds(pid);
  await sleep(IDLE_SECONDS * 1000);
  note(`its CPU in ${IDLE_SECONDS} s with those idle, µs`, (cpuNanoseconds(pid) - before) / 1000);
  note("stopping them all, ms", await milliseconds(() => host.stop()));
}

export async function gatewayMemory(): Promise<void> {
  const toolArguments: object = JSON.parse(readFileSync(sample("small"), "utf8"));
  for (const [name, start] of [
    ["the gateway", startOwnGateway],
    ["mcp-proxy", startMcpProxy],
  ] as const) {
    const gateway = await start();
    const call = await callInSession(gateway, toolArguments);
    await (await gateway.server.send(call)).text();
    note(`memory of ${name} after one call, MB`, gateway.server.megabytes("VmRSS"));
    await gateway.server.load(call, 64, 3);
    note(`its peak under 64 connections (${name}), MB`, gateway.server.megabytes("VmHWM"));
    await gateway.server.stop();
  }
}
