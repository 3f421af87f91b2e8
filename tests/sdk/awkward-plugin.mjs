// A plugin on the packed TypeScript SDK, whose handlers do all that an author might get wrong.
import { spawnSync } from "node:child_process";
import { writeSync } from "node:fs";
import { definePlugin, RpcError } from "@plugboard/plugin-sdk";
import { runBootstrap } from "@plugboard/plugin-sdk/bootstrap/main";

console.log("stray banner");
setInterval(() => {}, 1000);
definePlugin({
  async activate(ctx) {
    await new Promise(setImmediate);
    if (process.env.FAIL_ACTIVATION) throw new Error("no database");
    for (const name of ["first", "second"])
      ctx.subscriptions.add({ dispose: () => ctx.logger.info(`disposed ${name}`) });
    ctx.shutdownSignal.addEventListener("abort", () => ctx.logger.info("aborted"));
    ctx.registerHandler("whoami", () => [ctx.extensionId, ctx.storagePath]);
    ctx.registerHandler("noisy", () => {
      process.stdout.write("stray write\n");
      writeSync(1, "stray bytes\n");
      spawnSync("sh", ["-c", "echo stray child; cat"], { stdio: "inherit" });
    });
    ctx.registerHandler("throws", () => Promise.reject(new RpcError(-32001, "boom", { why: 1 })));
    ctx.registerHandler("large", () => "x".repeat(9_000_000));
    ctx.registerHandler("deep", () => JSON.parse("[".repeat(70) + "]".repeat(70)));
    ctx.registerHandler("bigint", () => 1n);
    ctx.registerHandler("tells", () => ctx.notify("progress", { done: 1 }));
  },
  deactivate: () => console.log("deactivated"),
});
runBootstrap();
