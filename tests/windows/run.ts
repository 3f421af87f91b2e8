// Started by ci/packages/test-windows, with Wine ready and nothing to reach but loopback:  run.ts BUILD PYTHON [FILTER]
import { join } from "node:path";
import { Tally } from "../interop/tally.ts";
import {
  leavesNothingWhenKilled,
  runsPythonPlugin,
  runsReferenceServer,
  runsTypeScriptPlugin,
  streamsPrompt,
} from "./hosting.ts";
import { filter, home, install, onWindows } from "./machine.ts";
import { checksOrcaPlugin, installsWithNpm, installsWithPip, needsNoOtherDll } from "./packages.ts";
import { namesCausesInPython } from "./python.ts";
import { DIALECTS, failsFaultyMocks, passesSoundMock } from "./verdicts.ts";

const tally = new Tally(filter);
const script = (name: string): string => `node_modules\\@modelcontextprotocol\\server-${name}\\dist\\index.js`;

install();
await tally.attempt("package: the zip needs no other DLL", needsNoOtherDll);
await tally.attempt("package: npm", installsWithNpm);
await tally.attempt("package: wheel", installsWithPip);
await tally.attempt("package: the Orca plugin", checksOrcaPlugin);
await tally.attempt("host: a prompt is streamed", streamsPrompt);
await tally.attempt("host: a kill leaves nothing", leavesNothingWhenKilled);
for (const dialect of ["mcp", "executa", "webcodex"])
  await tally.attempt(`node: TypeScript for ${dialect}`, () => runsTypeScriptPlugin(dialect));
await tally.attempt("node: the everything server", () =>
  runsReferenceServer("everything", ["node", script("everything")]),
);
// Under Wine, npx takes seconds for each start.
const throughNpx = ["npx", "--offline", "node", script("filesystem"), onWindows(join(home, "files"))];
await tally.attempt("node: the filesystem server, through npx.cmd", () =>
  runsReferenceServer("filesystem", throughNpx, ["process/*", "framing/non-ascii-text"]),
);
for (const dialect of ["mcp", "executa", "webcodex"])
  await tally.attempt(`python: a new plugin for ${dialect}`, () => runsPythonPlugin(dialect));
await tally.attempt("python: the causes that come of its streams", namesCausesInPython);
for (const dialect of DIALECTS) await tally.attempt(`sound: ${dialect}`, () => passesSoundMock(dialect));
for (const dialect of DIALECTS) await tally.attempt(`faulty: ${dialect}`, () => failsFaultyMocks(dialect));
process.exitCode = tally.finish();
