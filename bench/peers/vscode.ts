// Calls through vscode-jsonrpc:  node vscode.mjs ECHO_PROGRAM PARAMS_FILE IN_FLIGHT
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";
import { printRate } from "./rate.ts";

const [program = "", file = "", inFlight] = process.argv.slice(2);
const params: object = JSON.parse(readFileSync(file, "utf8"));
const child = spawn(program, ["lsp"]);
const connection = createMessageConnection(new StreamMessageReader(child.stdout), new StreamMessageWriter(child.stdin));
connection.listen();

await printRate(async (until) => {
  let calls = 0;
  const keepCalling = async (): Promise<void> => {
    for (; performance.now() < until; calls++) {
      if (typeof (await connection.sendRequest("echo", params)) !== "object") throw new Error("a call was not echoed");
    }
  };
  await Promise.all(Array.from({ length: Number(inFlight) }, keepCalling));
  return calls;
});
connection.dispose();
child.stdin.end();
