// The check, from the inspector.

import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { audit } from "../audit.ts";
import { installMock, runScenarios } from "../scenarios.ts";
import { inspect } from "./inspector.ts";

await runScenarios({
  "tools are called only with the tick": async (page, folder) => {
    const mock = join(folder, "mock.jsonc");
    writeFileSync(
      mock,
      '{"tools": [{"name": "wipe", "description": "Fails", "annotations": {"readOnlyHint": true}, "exit": 7}]}',
    );
    await inspect(page, folder, [installMock(folder, "wiper", "webcodex", mock)], async (inspector) => {
      const report = page.frameLocator("iframe");
      await inspector.reaches("Running");
      await inspector.open("Check");
      await audit(page, "check-empty");
      await inspector.button("Run the check").click();
      await report.getByText("Conformant", { exact: true }).waitFor();
      await report.getByText("Left untested").waitFor();
      await inspector.reaches("Running");

      await page.getByLabel("Also call its tools").check();
      await inspector.button("Run the check").click();
      await report.getByText("Not conformant", { exact: true }).waitFor();
      await report.getByText("exited with status 7").locator("visible=true").first().waitFor();
      await inspector.reaches("Running");
      await audit(page, "check");
    });
  },

  "it shows its progress, with the plugin stopped, and can be cancelled": async (page, folder) => {
    // The checker's start stops the checker, which so is still at work however long the test takes.
    const command = ["sh", "-c", "test -e hold && echo $PPID >hold && kill -STOP $PPID; exec plugboard-mock executa"];
    await inspect(page, folder, ["--dialect", "executa", "--", ...command], async (inspector) => {
      await inspector.reaches("Running");
      writeFileSync(join(folder, "hold"), "");
      await inspector.open("Check");
      await inspector.button("Run the check").click();
      await inspector.shows(/\d+ of \d+ conversations/);
      await inspector.reaches("Being checked…");
      await audit(page, "check-running");
      const checker = Number(readFileSync(join(folder, "hold"), "utf8"));
      assert.ok(checker > 0);
      rmSync(join(folder, "hold"));
      const cancelled = page.waitForResponse(/check\/cancel$/);
      await inspector.button("Cancel the check").click();
      await cancelled;
      process.kill(checker, "SIGCONT");
      await inspector.shows("You cancelled the check");
      await inspector.reaches("Running");
    });
  },

  "one that cannot run says why": (page, folder) =>
    inspect(page, folder, ["--dialect", "executa", "--", "./no-such-program"], async (inspector) => {
      await inspector.reaches("Failed");
      await inspector.open("Check");
      await inspector.button("Run the check").click();
      await inspector.shows("The check could not run");
      assert.match(await inspector.view.locator("pre").innerText(), /no-such-program/);
      await audit(page, "check-failed");
    }),
});
