// Measures the host beside its peers, in turns. bench/compare runs it.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { median, nativeRate, output, PINNED, printTable, program, rounded, sample, withSpread } from "./measure.ts";
import { ECHO, invokeBody, Server } from "./server.ts";

// Gives items a second. Rows that share one measure it once a round.
type Side = () => Promise<number>;
interface Row {
  name: string;
  variant: string;
  reach?: number; // A row with none is only reported.
  ours: Side;
  theirs: Side;
}

const { values: options } = parseArgs({
  options: {
    json: { type: "string" },
    only: { type: "string", default: "" },
    rounds: { type: "string", default: "5" },
  },
});
if (!/^[1-9]\d*$/.test(options.rounds)) throw new Error("--rounds must be a whole number above 0");
const [small, large, script] = [sample("small"), sample("1MB"), sample("script")];

function pipeRows(isPinned: boolean): Row[] {
  const prefix = isPinned ? PINNED : [];
  const native = (name: string): Side => nativeRate.bind(null, name, prefix);
  const node = (peer: string, ...args: string[]): Side => {
    const command = ["ci/isolated", ...prefix, "node", `build/bench/${peer}.mjs`, ...args];
    return async () => Number(await output(command));
  };
  const vscode = (params: string, inFlight: number): Side =>
    node("vscode", program("bench-echo"), params, `${inFlight}`);
  const row = (name: string, reach: number, ours: Side, theirs: Side): Row =>
    isPinned ? { name, variant: "pinned", reach, ours, theirs } : { name, variant: "unpinned", ours, theirs };
  const serial = native("call/serial");
  const [serialPeer, pipelinedPeer, largePeer] = [vscode(small, 1), vscode(small, 64), vscode(large, 1)];
  // The peer's caller has objects, where ours has text. In these rows ours has nlohmann/json's trees.
  const withTrees = (name: string, ours: string, theirs: Side): Row[] =>
    isPinned ? [{ name, variant: "pinned, with trees", ours: native(`call_with_trees/${ours}`), theirs }] : [];
  return [
    row("serial_vs_pipe", 0.6, serial, native("bare_pipe")),
    row("serial_vs_vscode", 3.5, serial, serialPeer),
    ...withTrees("serial_vs_vscode", "serial", serialPeer),
    row("pipelined_vs_vscode", 15, native("call/pipelined"), pipelinedPeer),
    ...withTrees("pipelined_vs_vscode", "pipelined", pipelinedPeer),
    row("large_vs_vscode", 4, native("call/1MB"), largePeer),
    ...withTrees("large_vs_vscode", "1MB", largePeer),
    row("stream_vs_acp_sdk", 5, native("stream/direct"), node("acp", program("plugboard-mock"), "acp", script)),
    row("start_vs_bare_spawn", 0.5, native("start"), native("bare_spawn")),
  ];
}

function scanRow(variant: string): Row {
  const side = (name: string): Side => nativeRate.bind(null, `${name}/${variant}`);
  return { name: "scan_vs_simdjson", variant, reach: 0.9, ours: side("scan"), theirs: side("scan_simdjson") };
}

const body = invokeBody(small);
const host = await Server.host("rest", { echo: ECHO });
const invoke = await host.startPlugin("echo");
const bare = await Server.start([program("bench-bare-http"), await host.post(invoke, readFileSync(body, "utf8"))]);

function underLoad(server: Server): Side {
  let warmUp: Promise<unknown> | undefined;
  return async () => {
    warmUp ??= server.load(invoke, body, 64, 1);
    await warmUp;
    return (await server.load(invoke, body, 64, 2)).perSecond;
  };
}

const rows: Row[] = [
  ...pipeRows(true),
  ...["200B", "4KB", "1MB", "1MB_records"].map(scanRow),
  { name: "rest_vs_bare_http", variant: "unpinned", reach: 0.5, ours: underLoad(host), theirs: underLoad(bare) },
  ...pipeRows(false),
].filter(({ name, variant }) => new RegExp(options.only).test(`${name} ${variant}`));

const samples = new Map(rows.flatMap((row) => [row.ours, row.theirs]).map((side) => [side, [] as number[]]));
for (let round = 1; round <= Number(options.rounds); round++) {
  console.error(`round ${round} of ${options.rounds}`);
  for (const [side, rates] of round % 2 ? samples : [...samples].reverse()) rates.push(await side());
}
await Promise.all([host.stop(), bare.stop()]);

const ratios: Record<string, number> = {};
const results = rows.map(({ name, variant, reach, ...sides }) => {
  const [ours = [], theirs = []] = [samples.get(sides.ours), samples.get(sides.theirs)];
  const ratio = median(ours) / median(theirs);
  if (reach) ratios[name] = Math.min(ratio, ratios[name] ?? Infinity);
  return { name, variant, reach, ratio, ours, theirs };
});
printTable([
  ["Name", "Variant", "Ours, a second", "Theirs", "Ratio", "Aim"],
  ...results.map(({ name, variant, reach, ratio, ours, theirs }) => {
    const aim = reach ? `${reach}${ratio < reach ? ", missed" : ""}` : "";
    return [name, variant, withSpread(ours), withSpread(theirs), rounded(ratio), aim];
  }),
]);
if (options.json)
  writeFileSync(resolve(process.env.CALLED_FROM ?? "", options.json), `${JSON.stringify({ ratios, results })}\n`);
