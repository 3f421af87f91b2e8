// Tools and raw requests.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { audit, HOSTILE } from "../audit.ts";
import { installMock, runScenarios, script } from "../scenarios.ts";
import { type Inspector, inspect } from "./inspector.ts";

const BIG = "12345678901234567891";

function withWeather(page: Page, folder: string, use: (inspector: Inspector) => Promise<void>): Promise<void> {
  return inspect(page, folder, [installMock(folder, "weather", "mcp", script("weather"))], async (inspector) => {
    await inspector.open("Tools");
    await use(inspector);
  });
}

async function compactArguments(inspector: Inspector): Promise<string> {
  return (await inspector.field("Arguments as JSON").inputValue()).replace(/\s/g, "");
}

await runScenarios({
  "a tool is called from its form, and repeated": (page, folder) =>
    withWeather(page, folder, async (inspector) => {
      await inspector.chooseTool("forecast");
      await audit(page, "tools-empty");
      await inspector.button("Call").click();
      await inspector.shows("Not sent", inspector.latestCall);
      await inspector.shows("city", inspector.latestCall);

      await inspector.field("city").fill("Lisbon");
      await inspector.field("days").fill("2");
      await inspector.field("units").selectOption("celsius");
      assert.equal(await compactArguments(inspector), '{"city":"Lisbon","days":2,"units":"celsius"}');
      await inspector.field("city").press("Control+Enter");
      await inspector.shows("Sunny in Lisbon", inspector.latestCall);
      await inspector.shows('"highs"', inspector.latestCall);
      await audit(page, "tools");

      await page.reload();
      await inspector.chooseTool("radar");
      await inspector.latestCall.locator("summary").click();
      await inspector.button("Edit").click();
      assert.equal(await inspector.field("city").inputValue(), "Lisbon");
      await inspector.button("Repeat").click();
      await inspector.shows("Sunny in Lisbon", inspector.latestCall);
      assert.equal(await inspector.view.locator(".call").count(), 3);
    }),

  "the form and the JSON follow each other, and keep every digit": (page, folder) =>
    withWeather(page, folder, async (inspector) => {
      await inspector.chooseTool("plan_trip");
      await inspector.field("Arguments as JSON").fill('{"tags": ["a", "b"], "unknown": 1.0, "return": "maybe"}');
      assert.equal(await inspector.field("tags 2").inputValue(), "b");
      assert.equal(await inspector.field("return").inputValue(), '"maybe"');
      assert.equal(await inspector.field("constructor").inputValue(), "");
      await inspector.field("return").fill("true");
      await inspector.button("Remove tags 1").click();
      await inspector.button("Add an item to tags").click();
      await page.keyboard.type("c");
      await inspector.button("Fill in start").click();
      await page.keyboard.type("Porto");
      await inspector.button("Fill in next").click();
      await page.keyboard.type("Faro");
      await inspector.field("ticket").fill("12x");
      await inspector.shows("This is not a number");
      await audit(page, "tools-nested");
      await inspector.field("ticket").fill(BIG);
      const start = '"start":{"place":"Porto","next":{"place":"Faro"}}';
      assert.equal(
        await compactArguments(inspector),
        `{"tags":["b","c"],"unknown":1.0,"return":true,${start},"ticket":${BIG}}`,
      );

      await inspector.button("Add an item to nights").click();
      await page.keyboard.type("4");
      assert.equal(await inspector.field("nights 1").inputValue(), "4");

      await inspector.field("Arguments as JSON").fill("{oops");
      await inspector.shows("This is not JSON");
      await inspector.button("Call").click();
      await inspector.field("Arguments as JSON").fill(`{"extras": ${BIG}}`);
      await inspector.button("Call").click();
      await inspector.shows(BIG, inspector.latestCall.locator(".content"));
      assert.equal(await inspector.view.locator(".call").count(), 1);
    }),

  "a picture, a tool's error and a cancel, by keyboard": (page, folder) =>
    withWeather(page, folder, async (inspector) => {
      const callNextTool = async () => {
        await inspector.view.locator(".choices [aria-current=true]").press("ArrowDown");
        await inspector.button("Call").press("Enter");
      };
      await inspector.chooseTool("plan_trip");
      await callNextTool();
      await inspector.shows("image/svg+xml", inspector.latestCall);
      assert.equal(await inspector.latestCall.locator("img").count(), 1);
      await inspector.latestCall.locator("img").evaluate((image: HTMLImageElement) => image.decode());

      await callNextTool();
      await inspector.shows("Tool error", inspector.latestCall);
      await inspector.shows("the alert service is down", inspector.latestCall);

      await callNextTool();
      await inspector.shows("3 of 5 clouds gather", inspector.latestCall);
      await audit(page, "tools-waiting");
      await inspector.button("Cancel").press("Enter");
      await inspector.shows("The plugin was told to stop", inspector.latestCall);
      assert.equal(await page.evaluate(() => document.activeElement?.tagName), "SUMMARY");
      await inspector.button("Show in the traffic").click();
      await inspector.shows("wait_for_rain", inspector.view.locator(".detail"));
      await inspector.shows("notifications/cancelled");
    }),

  "a raw request gives its result or its error": (page, folder) =>
    withWeather(page, folder, async (inspector) => {
      await inspector.request("no/such");
      await inspector.shows("-32601", inspector.latestCall);
      await inspector.request("resources/read", '{"uri": "mock://greeting"}');
      await inspector.shows('"contents"', inspector.latestCall);
      await audit(page, "requests");
    }),

  "hostile text stays text, and a credential reaches only the plugin": (page, folder) =>
    inspect(page, folder, [installMock(folder, "hostile", "executa", script("hostile"))], async (inspector) => {
      await inspector.shows(`${HOSTILE}\\x1b[2J\\u202e\\x00\\xff`);
      await audit(page, "hostile-overview");
      await inspector.open("Tools");
      await inspector.chooseTool("<img id=planted src=x>");
      await inspector.field("<img id=planted src=y>").fill(HOSTILE);
      await inspector.button("Call").click();
      await inspector.shows(JSON.stringify(HOSTILE), inspector.latestCall.locator(".content"));
      await audit(page, "hostile-tools");

      await inspector.chooseTool("key_length");
      await inspector.field("API_KEY").fill("a-secret-of-19-sign");
      await inspector.button("Call").click();
      await inspector.shows('"length": 19', inspector.latestCall);
      await inspector.request("<img id=planted src=x>");
      await inspector.shows("onerror", inspector.latestCall);
      await audit(page, "hostile-requests");

      await inspector.open("Traffic");
      await inspector.shows("the key is [redacted]");
      await page.getByRole("option").filter({ hasText: "error" }).last().click();
      await audit(page, "hostile-traffic");
      const transcript = await (await fetch(`${inspector.address}transcript`)).text();
      const stored = await page.evaluate(() => JSON.stringify(sessionStorage));
      for (const text of [transcript, stored, await page.content()]) assert.doesNotMatch(text, /a-secret/);
    }),
});
