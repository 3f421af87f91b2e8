import { definePlugin } from "@plugboard/plugin-sdk";
import { runBootstrap } from "@plugboard/plugin-sdk/bootstrap";

definePlugin({
  activate(ctx) {
    ctx.logger.info(`activated as ${ctx.extensionId}`);
    ctx.registerHandler("echo", async (params) => params);
  },
});
runBootstrap();
