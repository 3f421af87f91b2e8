// Measures the host beside its peers, in turns. bench/compare runs it.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { callInSession, MCP_ECHO, peerProgram, startMcpProxy, startOwnGateway, statelessCall } from "./gateways.ts";
import { median, nativeRate, output, PINNED, printTable, program, rounded, sample, withSpread } from "./measure.ts";
import { ECHO, invokeEcho, type Post, Server } from "./server.ts";

// Gives items a second. Rows that share one measure it once a round.
type Side = () => Promise<number>;
interface Row {
  name: string;
  variant: string;
  reach?: number; // The ratio that is aimed at. A row with none is only reported.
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
const [small, large, records, script] = [sample("small"), sample("1MB"), sample("1MB_records"), sample("script")];

function pipeRows(isPinned: boolean): Row[] {
  const prefix = isPinned ? PINNED : [];
  const native = (name: string): Side => nativeRate.bind(null, name, prefix);
  const printedRate =
    (...command: string[]): Side =>
    async () =>
      Number(await output([...prefix, ...command]));
  const node = (peer: string, ...args: string[]): Side => printedRate("node", `build/bench/${peer}.mjs`, ...args);
  const vscode = (params: string, inFlight: number): Side =>
    node("vscode", program("bench-echo"), params, `${inFlight}`);
  const driven = (...args: string[]): Side => printedRate(program("bench-mcp-driver"), ...args);
  const row = (name: string, reach: number, ours: Side, theirs: Side): Row =>
    isPinned ? { name, variant: "pinned", reach, ours, theirs } : { name, variant: "unpinned", ours, theirs };
  const serial = native("call/serial");
  const [serialPeer, pipelinedPeer, largePeer] = [vscode(small, 1), vscode(small, 64), vscode(large, 1)];
  // The peer's caller has objects, where ours has text. In these rows ours has trees too.
  const withTrees = (name: string, variant: string, ours: string, theirs: Side): Row[] =>
    isPinned ? [{ name, variant: `pinned, ${variant}`, ours: native(`call_with_trees/${ours}`), theirs }] : [];
  return [
    row("serial_vs_pipe", 0.8, serial, native("bare_pipe")),
    row("serial_vs_vscode", 4, serial, serialPeer),
    ...withTrees("serial_vs_vscode", "with trees", "serial", serialPeer),
    row("pipelined_vs_vscode", 25, native("call/pipelined"), pipelinedPeer),
    ...withTrees("pipelined_vs_vscode", "with trees", "pipelined", pipelinedPeer),
    row("large_vs_vscode", 8, native("call/1MB"), largePeer),
    row("large_with_trees_vs_vscode", 3, native("call_with_trees/1MB"), largePeer),
    ...withTrees("large_with_trees_vs_vscode", "small records", "1MB_records", vscode(records, 1)),
    row("stream_vs_acp_sdk", 15, native("stream/direct"), node("acp", program("plugboard-mock"), "acp", script)),
    row("start_vs_bare_spawn", 0.65, native("start"), native("bare_spawn")),
    row(
      "sdk_vs_typescript_sdk",
      6,
      driven("text", program("example-echo"), "--dialect", "mcp"),
      driven("message", ...peerProgram("mcp-server-everything")),
    ),
  ];
}

function scanRow(variant: string): Row {
  const side = (name: string): Side => nativeRate.bind(null, `${name}/${variant}`);
  return { name: "scan_vs_simdjson", variant, reach: 1.3, ours: side("scan"), theirs: side("scan_simdjson") };
}

// The replies are checked while it warms up. To do so later would make wrk the slowest part.
function underLoad(server: Server, post: Post): Side {
  let warmUp: Promise<unknown> | undefined;
  return async () => {
    warmUp ??= server.load(post, 64, 2);
    await warmUp;
    return (await server.load({ ...post, expected: "" }, 64, 2)).perSecond;
  };
}

const toolArguments: object = JSON.parse(readFileSync(small, "utf8"));
const host = await Server.host("rest", { echo: ECHO, mcp: MCP_ECHO });
const invoke = invokeEcho(await host.startPlugin("echo"), small);
const bare = await Server.start([program("bench-bare-http"), await host.post(invoke.path, invoke.body)]);
const mcpServer = await host.startPlugin("mcp");
const toMcpServer = (route: string, body: object): Side =>
  underLoad(host, { path: `${mcpServer}/${route}`, body: JSON.stringify(body), expected: "echoed" });
const [gateway, proxy] = [await startOwnGateway(), await startMcpProxy()];

const httpRows: Row[] = [
  {
    name: "rest_vs_bare_http",
    variant: "unpinned",
    reach: 0.7,
    ours: underLoad(host, invoke),
    theirs: underLoad(bare, invoke),
  },
  {
    name: "tool_call_vs_invoke",
    variant: "unpinned",
    reach: 0.8,
    ours: toMcpServer("call", { tool: "echo", arguments: toolArguments }),
    theirs: toMcpServer("invoke", { method: "tools/call", params: { name: "echo", arguments: toolArguments } }),
  },
  {
    name: "gateway_vs_mcp_proxy",
    variant: "unpinned, in a session",
    reach: 25,
    ours: underLoad(gateway.server, await callInSession(gateway, toolArguments)),
    theirs: underLoad(proxy.server, await callInSession(proxy, toolArguments)),
  },
  {
    name: "gateway_vs_mcp_proxy",
    variant: "unpinned, stateless",
    reach: 25,
    ours: underLoad(gateway.server, statelessCall(gateway, toolArguments)),
    theirs: underLoad(proxy.server, statelessCall(proxy, toolArguments)),
  },
];

const rows: Row[] = [
  ...pipeRows(true),
  ...["200B", "4KB", "1MB", "1MB_records"].map(scanRow),
  ...httpRows,
  ...pipeRows(false),
].filter(({ name, variant }) => new RegExp(options.only).test(`${name} ${variant}`));

const samples = new Map(rows.flatMap((row) => [row.ours, row.theirs]).map((side) => [side, [] as number[]]));
for (let round = 1; round <= Number(options.rounds); round++) {
  console.error(`round ${round} of ${options.rounds}`);
  // Every other round runs backwards, so that no side always comes first.
  const order = round % 2 === 1 ? [...samples] : [...samples].reverse();
  for (const [side, rates] of order) rates.push(await side());
}
await Promise.all([host, bare, gateway.server, proxy.server].map((server) => server.stop()));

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
