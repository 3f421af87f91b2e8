// The HTML report.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { audit, HOSTILE } from "./audit.ts";
import { installMock, runScenarios } from "./scenarios.ts";

let reports = 0;

// Gives the report's address.
async function openReport(page: Page, folder: string, words: string[]): Promise<string> {
  reports += 1;
  const file = join(folder, `report-${reports}.html`);
  const { status, stderr } = spawnSync("plugboard-check", ["--html", file, "--idle", "0", ...words], {
    cwd: folder,
    encoding: "utf8",
  });
  assert.ok(status === 0 || status === 1, stderr);
  await page.goto(`file://${file}`);
  return page.url();
}

function mockWith(folder: string, script: object, ...mock: string[]): string {
  writeFileSync(join(folder, "script.json"), JSON.stringify(script));
  return installMock(folder, "weather", ...mock, join(folder, "script.json"));
}

const rule = (page: Page, id: string): Locator => page.locator(`[id="${id}"]`);
const shownRules = (page: Page): Promise<string[]> =>
  page.locator(".group[open] .rule:not([hidden]) .id").allTextContents();
const visibleText = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).locator("visible=true").first().waitFor();

await runScenarios({
  "a failure comes first, and leads to its byte, its fix and its clause": async (page, folder) => {
    const manyLines = {
      start: [
        { raw: '{"jsonrpc":"2.0","method":"ready","params":{"é":NaN}}\n' },
        { repeat: 200, do: { notify: "tick" } },
      ],
    };
    await openReport(page, folder, [mockWith(folder, manyLines, "executa", "--fault", "no-name")]);
    assert.equal(await page.title(), "Not conformant: weather as executa");
    assert.deepEqual(await shownRules(page), ["json/well-formed", "describe/name"]);
    const failure = rule(page, "json/well-formed");
    await visibleText(failure.locator(".detail"), "Fault at byte 49");
    assert.deepEqual(await failure.locator("mark").allTextContents(), ["N", "N", "N"]);
    await visibleText(failure, /^2\d\d entries$/);
    await audit(page, "report");

    await failure.getByText("docs/executa.md#messages").click();
    await visibleText(failure.locator(".markdown"), "JSON-RPC 2.0");
    await rule(page, "describe/name").getByText("docs/executa.md").click();
    await rule(page, "describe/name").locator(".markdown").scrollIntoViewIfNeeded();
    await audit(page, "report-clause");
  },

  "filters select, search sees all, and a rule has its link": async (page, folder) => {
    const address = await openReport(page, folder, [installMock(folder, "weather", "executa", "--fault", "no-name")]);
    const search = page.getByLabel("Search rules and conversations");
    await page.getByRole("button", { name: /^Passed/ }).press("Enter");
    assert.ok((await shownRules(page)).length > 20);
    assert.deepEqual(
      [...new Set(await page.locator(".rule:visible > summary > .badge:visible").allTextContents())],
      ["Passed"],
    );
    await audit(page, "report-passed");
    await page.getByRole("button", { name: /^Warning/ }).click();
    await page.reload();
    assert.deepEqual(await shownRules(page), ["describe/name"]);

    await search.fill("no such words");
    await visibleText(page, "No rule of this kind matches “no such words”");
    await audit(page, "report-no-match");
    await page.getByRole("button", { name: "Show all rules" }).click();
    await search.fill("RETURNS ITS ARGUMENTS");
    await visibleText(page, "in its conversation");
    await visibleText(rule(page, "describe/name"), /^1 of \d+ entries$/);

    await page.goto(`${address}#hide=ok,skipped`);
    await page.locator("#json\\/utf-8").waitFor({ state: "hidden" });
    assert.deepEqual(await shownRules(page), ["describe/name"]);
    await page.goto("about:blank");
    await page.goto(`${address}#json/utf-8`);
    await visibleText(rule(page, "json/utf-8"), "it watches those of the others");
    assert.equal(await rule(page, "json/utf-8").getByRole("link").getAttribute("href"), "#json/utf-8");
  },

  "the repeat command is copied whole, and runs": async (page, folder) => {
    const script = "# It's\ttwo lines\n\nexec plugboard-mock executa --fault banner\n";
    await openReport(page, folder, [
      "--only",
      "framing/no-stray-text",
      "--dialect",
      "executa",
      "--",
      "sh",
      "-c",
      script,
    ]);
    assert.equal(await page.title(), "Not conformant: inline sh script as executa");
    await page.getByRole("button", { name: "Copy the repeat command" }).click();
    await visibleText(page, "Copied");
    await page.evaluate(() => document.body.appendChild(document.createElement("textarea")).focus());
    await page.keyboard.press("Control+v");
    const copied = await page.locator("textarea").inputValue();
    const words = execFileSync("sh", ["-c", `printf '%s\\0' ${copied}`], { encoding: "utf8" }).split("\0");
    assert.equal(words.at(-2), script);
    assert.match(spawnSync("sh", ["-c", copied], { encoding: "utf8" }).stdout, /^FAIL framing\/no-stray-text/);
  },

  "a blocked rule has the fix for what blocks it, and a stale entry is explained": async (page, folder) => {
    await openReport(page, folder, [
      "--only",
      "framing/split-input",
      installMock(folder, "lister", "webcodex", "--fault", "awaits-initialized"),
    ]);
    assert.deepEqual(await shownRules(page), ["tools/list-answered", "framing/split-input"]);
    await rule(page, "framing/split-input").locator("summary").click();
    await rule(page, "framing/split-input").getByRole("link", { name: "tools/list-answered" }).waitFor();
    const fixes = await page.locator(".notice.good").allTextContents();
    assert.deepEqual(fixes, [fixes[0], fixes[0]]);
    await visibleText(rule(page, "tools/list-answered").locator(".faulty"), "tools/list");
    await audit(page, "report-blocked");

    writeFileSync(join(folder, "baseline"), "json/utf-8\n");
    await openReport(page, folder, [
      "--only",
      "json/*",
      "--baseline",
      "baseline",
      installMock(folder, "sound", "executa"),
    ]);
    await visibleText(rule(page, "json/utf-8"), "Take the line json/utf-8 out of the baseline");
    await visibleText(page, "The run fails all the same.");
    await audit(page, "report-stale");
  },

  "a fault of another revision is kept apart, and linked": async (page, folder) => {
    // Only a modern request has _meta.
    const script = { on: [{ method: "tools/list", params: { $not: { _meta: {} } }, exit: 1 }] };
    await openReport(page, folder, [mockWith(folder, script, "mcp")]);
    await page.getByRole("button", { name: /^Other revision/ }).waitFor();
    assert.equal(await page.getByRole("button", { name: /^Failed/ }).count(), 0);
    await page.getByRole("button", { name: /^Passed/ }).click();
    await rule(page, "tools/list/answered").locator("summary").click();
    await rule(page, "tools/list/answered").getByRole("link", { name: "2025-11-25" }).click();
    await visibleText(page.locator(".rule:target"), "--revision 2025-11-25");
    await audit(page, "report-revision");
  },

  "a fault past the end of the record is still shown": async (page, folder) => {
    const flood = { repeat: 1200, do: { notify: "filler", with: { text: "x".repeat(1000) } } };
    const script = { start: [flood, { raw: "Late banner\n" }] };
    await openReport(page, folder, ["--only", "framing/no-stray-text", mockWith(folder, script, "executa")]);
    await visibleText(page.locator(".line.note"), "The record stops here");
    await visibleText(page.locator(".line.faulty"), "ate banner");
  },

  "hostile text stays text": async (page, folder) => {
    const script = {
      start: [
        { log: [HOSTILE, { hex: "1b 00 ff 0a" }] },
        { raw: `${HOSTILE}<!-- data -->${"x".repeat(3000)}\n` },
        { exit: 1 },
      ],
    };
    writeFileSync(join(folder, "script.json"), JSON.stringify(script));
    const name = "<img id=planted src=x>";
    writeFileSync(join(folder, name), "exec plugboard-mock webcodex script.json");
    const address = await openReport(page, folder, ["--dialect", "webcodex", "--", "sh", name]);
    assert.equal(await page.title(), `Not conformant: ${name} as webcodex`);
    await visibleText(page.locator(".facts"), `${HOSTILE}\\x1b\\x00\\xff`);
    await audit(page, "report-hostile");
    assert.doesNotMatch(readFileSync(new URL(address), "utf8"), /<img/);
  },
});
