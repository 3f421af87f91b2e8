// The inspector on each dialect, and while its plugin starts, fails, restarts and is out of reach.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { audit, HOSTILE } from "../audit.ts";
import { installMock, runScenarios, script } from "../scenarios.ts";
import { inspect } from "./inspector.ts";

await runScenarios({
  "each dialect gets the views that it can use": async (page, folder) => {
    const ownViews = { "ora-ipc": "Chat", ora: "Chat", acp: "Chat", webcodex: "Tools", executa: "Tools", mcp: "Tools" };
    for (const [dialect, own] of Object.entries(ownViews)) {
      await inspect(page, folder, ["--dialect", dialect, "--", "plugboard-mock", dialect], async (inspector) => {
        await inspector.reaches("Running");
        assert.deepEqual(await page.locator("nav a:visible").allInnerTexts(), [
          "Overview",
          own,
          "Requests",
          "Traffic",
          "Check",
        ]);
        await inspector.open(own);
        if (own === "Chat") {
          await inspector.say("Say this back");
          await inspector.shows("Say this back", page.locator(".words"));
        } else {
          await inspector.chooseTool("echo");
          await inspector.field("Arguments as JSON").fill('{"text": "Say this back"}');
          await inspector.button("Call").click();
          await inspector.shows("Say this back", inspector.latestCall.locator(".content"));
        }
        await inspector.open("Traffic");
        await inspector.shows(/\d+ entries/);
        assert.equal(await page.locator("nav .badge").count(), 0, `a sound plugin of ${dialect} is given a fault`);
      });
    }
  },

  "a crash is shown with its stderr, and a restart mends it": async (page, folder) => {
    const plugin = installMock(folder, "weather", "mcp", script("weather"));
    await inspect(page, folder, [plugin], async (inspector) => {
      await inspector.shows("weather: 2 stations loaded");
      await inspector.shows('dialect = "mcp"');
      assert.equal(await page.title(), "weather · Plugboard inspector");
      await audit(page, "overview");
      await inspector.request("crash");
      await inspector.shows("The plugin has failed");
      await inspector.shows("fatal: out of clouds", inspector.latestCall.locator("pre"));
      await audit(page, "requests-failed");
      await page.getByRole("link", { name: "See why" }).click();
      await inspector.shows(/exited with status 3$/);
      await inspector.shows("fatal: out of clouds");
      await inspector.button("Restart").click();
      await inspector.reaches("Running");
      await page.getByText("fatal: out of clouds").locator("visible=true").waitFor({ state: "hidden" });
    });
  },

  "a broken manifest and a failed start are explained, and read afresh": async (page, folder) => {
    const manifest = join(installMock(folder, "weather", "executa"), "plugboard.toml");
    const sound = readFileSync(manifest, "utf8");
    writeFileSync(manifest, "id = ");
    await inspect(page, folder, ["./weather"], async (inspector) => {
      await inspector.shows("plugboard.toml: line 1");
      await audit(page, "broken-manifest");

      writeFileSync(join(folder, "weather/words"), `${HOSTILE}\nModuleNotFoundError: No module named 'requests'\n`);
      const command = 'command = ["sh", "-c", "cat words >&2; exit 1"]';
      writeFileSync(manifest, `id = "weather"\ndialect = "executa"\n${command}\n[env]\nAPI_KEY = "not-to-be-shown"\n`);
      await inspector.button("Restart").click();
      await inspector.shows("exited with status 1");
      await inspector.shows(`${HOSTILE} ModuleNotFoundError`);
      await inspector.shows('API_KEY = "[redacted]"');
      await audit(page, "failed-start");

      writeFileSync(manifest, sound);
      await inspector.button("Restart").click();
      await inspector.shows("2 tools");
    });
  },

  "a start that takes long says so, and so does an inspector that has ended": async (page, folder) => {
    execFileSync("mkfifo", [join(folder, "gate")]);
    const command = ["sh", "-c", "echo downloading >&2; cat gate; exec plugboard-mock executa"];
    await inspect(
      page,
      folder,
      ["--start-timeout", "600", "--dialect", "executa", "--", ...command],
      async (inspector) => {
        await inspector.shows("It is starting…");
        await inspector.shows("downloading");
        await audit(page, "starting");
        writeFileSync(join(folder, "gate"), "");
        await inspector.reaches("Running");

        await inspector.end();
        await inspector.reaches("Disconnected");
        await inspector.shows("The inspector does not answer", page.getByRole("alert"));
        assert.equal(await inspector.button("Restart").isDisabled(), true);
        await audit(page, "disconnected");
      },
    );
  },
});
