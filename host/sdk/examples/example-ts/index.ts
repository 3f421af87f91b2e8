// An ora-ipc plugin in TypeScript, with one method. package.json names this file in ora.main, and the host runs it
// with Bun.
//
//   plugboard call ./example-ts echo '{"text": "hi"}'
import { definePlugin } from "@plugboard/plugin-sdk";
import { runBootstrap } from "@plugboard/plugin-sdk/bootstrap";

definePlugin({
  // The host activates the plugin before it calls any method.
  activate(ctx) {
    ctx.logger.info(`activated as ${ctx.extensionId}`);
    // What a handler returns is the call's result, and what it throws is its error.
    ctx.registerHandler("echo", async (params) => params);
  },
});

// Serves the host, and ends the process when the host is done.
runBootstrap();
