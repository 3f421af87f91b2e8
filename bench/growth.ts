// How much longer ten times as much takes.
import { milliseconds, note } from "./figures.ts";
import { callInSession } from "./gateways.ts";
import { nativeRate, program, sample } from "./measure.ts";
import { ECHO, ID, invokeEcho, Server } from "./server.ts";

async function noteGrowth(what: string, amount: number, time: (amount: number) => Promise<number>): Promise<void> {
  const [usual, tenfold] = [amount, 10 * amount].map((each) => each.toLocaleString("en"));
  const first = await time(amount);
  note(`growth in time of ${what}, from ${usual} to ${tenfold}`, (await time(10 * amount)) / first);
}

async function timeToStartPlugins(count: number): Promise<number> {
  const ids = Array.from({ length: count }, (_, index) => `p${index}`);
  const manifests = Object.fromEntries(ids.map((id) => [id, ECHO]));
  const host = await Server.host(`plugins-${count}`, manifests, "--max-instances", `${count}`);
  const time = await milliseconds(async () => {
    for (const id of ids) await host.startPlugin(id);
  });
  await host.stop();
  return time;
}

// The first list, for which the gateway starts the server and reads its tools.
async function timeToListTools(count: number): Promise<number> {
  const manifest = `dialect = "mcp"\ncommand = ["bench-mcp-echo", "${count - 1}"]`;
  const server = await Server.host(`tools-${count}`, { p: manifest }, "--mcp");
  const call = await callInSession({ server, tool: "" }, {});
  let list = "";
  const time = await milliseconds(async () => {
    list = await (await server.send({ ...call, body: `{"jsonrpc":"2.0","id":${ID},"method":"tools/list"}` })).text();
  });
  await server.stop();
  if (JSON.parse(list).result.tools.length !== count) throw new Error("tools are missing from the list");
  return time;
}

async function timeForOneCallOfEach(clients: number): Promise<number> {
  const host = await Server.host("clients", { p: ECHO });
  const { perSecond } = await host.load(invokeEcho(await host.startPlugin("p"), sample("small")), clients, 2);
  await host.stop();
  return clients / perSecond;
}

// What of that growth is the machine's.
async function timeForOneRequestOfEach(clients: number): Promise<number> {
  const bare = await Server.start([program("bench-bare-http"), "{}"]);
  const { perSecond } = await bare.load(invokeEcho("", sample("small")), clients, 2);
  await bare.stop();
  return clients / perSecond;
}

export async function growth(): Promise<void> {
  for (const [what, usual, tenfold] of [
    ["a call, from 800 KB to 8 MB", "call/800KB", "call/8MB"],
    ["a scan, from 3 MB to 30 MB", "scan/3MB", "scan/30MB"],
    ["a scan, from 10,000 keys to 100,000", "scan/10k_keys", "scan/100k_keys"],
    ["a line read bytewise, from 100 KB to 1 MB", "decode/bytewise_100KB", "decode/bytewise_1MB"],
  ] as const)
    note(`growth in time of ${what}`, (await nativeRate(usual)) / (await nativeRate(tenfold)));
  await noteGrowth("listing a server's tools", 500, timeToListTools);
  await noteGrowth("starting plugins", 300, timeToStartPlugins);
  await noteGrowth("a call of every client", 100, timeForOneCallOfEach);
  await noteGrowth("the same on the bare HTTP server", 100, timeForOneRequestOfEach);
}
