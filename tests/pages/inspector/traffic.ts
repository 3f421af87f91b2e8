// The live traffic.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { audit } from "../audit.ts";
import { installMock, runScenarios, script } from "../scenarios.ts";
import { type Inspector, inspect } from "./inspector.ts";

const detailOf = (inspector: Inspector) => inspector.view.locator(".detail");

await runScenarios({
  "replies are paired and timed, stderr lies between, and the transcript replays": async (page, folder) => {
    const plugin = installMock(folder, "weather", "mcp", script("weather"));
    await inspect(page, folder, [plugin], async (inspector) => {
      await inspector.reaches("Running");
      await inspector.request("tools/call", '{"name": "forecast", "arguments": {"city": "Lisbon"}}');
      await inspector.shows("Done", inspector.latestCall);
      await inspector.open("Traffic");
      await inspector.shows("looking up Lisbon", page.locator(".from-stderr"));
      await inspector.field("Search the traffic").fill("SUNNY");
      await inspector.shows(/^1 of \d+ entries$/);
      await page.getByRole("listbox").press("End");
      await inspector.shows("Reply from the plugin", detailOf(inspector));
      await inspector.shows(/answered in .* m?s/, detailOf(inspector));
      await inspector.button("Its request").click();
      await inspector.shows('"city": "Lisbon"', detailOf(inspector));
      await inspector.shows("Request from the host", detailOf(inspector));
      await audit(page, "traffic");
      await inspector.field("Search the traffic").fill("snow");
      await inspector.shows("No entry matches");

      await inspector.button("Restart").click();
      await inspector.button("Show everything").click();
      await inspector.view.getByText("Starting weather").nth(1).waitFor();
      const link = page.getByRole("link", { name: "Download" });
      await link.click();
      const transcript = await (await fetch(await link.evaluate((own: HTMLAnchorElement) => own.href))).text();
      assert.match(transcript, /Sunny in Lisbon/);
      writeFileSync(join(folder, "saved.jsonl"), transcript);
      assert.match(
        execFileSync("plugboard-check", ["replay", "saved.jsonl", plugin], { cwd: folder, encoding: "utf8" }),
        /^No fault/,
      );
    });
  },

  "a fault is marked at its byte": (page, folder) =>
    inspect(page, folder, [installMock(folder, "weather", "mcp", script("weather"))], async (inspector) => {
      await inspector.reaches("Running");
      await inspector.request("garble");
      await inspector.shows("1 fault", page.getByRole("navigation"));
      await inspector.request("twice");
      await inspector.shows("2 faults", page.getByRole("navigation"));
      await inspector.open("Overview");
      await inspector.button("Show the place").click();
      await inspector.shows("Fault at byte 50", detailOf(inspector));
      const around = await detailOf(inspector)
        .locator("mark")
        .evaluate((mark) => [mark.previousSibling?.textContent?.slice(-4), mark.textContent]);
      assert.deepEqual(around, ['"é":', "N"]);
      await audit(page, "traffic-fault");
      await inspector.field("Show").selectOption("Faults");
      await inspector.shows(/^2 of/);
      await page.getByRole("listbox").press("ArrowDown");
      await inspector.shows("which no open request has", detailOf(inspector));
      await inspector.button("Restart").click();
      await page.locator("nav .badge").waitFor({ state: "detached" });
    }),

  "of 100,000 messages only those in view are drawn, and all can be found": (page, folder) =>
    inspect(
      page,
      folder,
      ["--call-timeout", "600", installMock(folder, "weather", "mcp", script("weather"))],
      async (inspector) => {
        await inspector.reaches("Running");
        await inspector.request("flood", '{"count": 100000}');
        await inspector.open("Traffic");
        await inspector.shows('{"n":99999}');
        assert.ok((await page.locator(".line").count()) < 100);
        await page.getByRole("listbox").press("Home");
        await inspector.shows("Starting weather", page.getByRole("listbox"));

        await page.reload();
        await inspector.shows('{"n":99999}');
        await inspector.field("Search the traffic").fill('"n":54321}');
        await inspector.shows(/^1 of 100,0\d\d entries$/);
        await page.getByRole("listbox").press("Home");
        await inspector.field("Search the traffic").fill("");
        await inspector.shows('{"n":54322}');
        await audit(page, "traffic-long");
        await inspector.button("Follow the latest").click();
        await inspector.shows('{"n":99999}');
      },
    ),
});
