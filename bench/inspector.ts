// Started by bench/inspector. Each figure is in milliseconds, and the median of three rounds.
import type { Page } from "playwright-core";
import { launchBrowser, withPage } from "../tests/pages/browser.ts";
import { type Inspector, inspect } from "../tests/pages/inspector/inspector.ts";
import { installMock, script } from "../tests/pages/scenarios.ts";
import { median, scratch } from "./measure.ts";

const MESSAGES = 100_000;
const ROUNDS = 3;
const LAST_MESSAGE = `{"n":${MESSAGES - 1}}`;

// From now until the last message is in view: the time since the page began to load, and the longest frame.
function watchUntilLast(page: Page): Promise<{ sinceLoad: number; longestFrame: number }> {
  return page.evaluate(async (last) => {
    let longestFrame = 0;
    while (!document.querySelector(".lines")?.textContent.includes(last)) {
      const before = performance.now();
      await new Promise(requestAnimationFrame);
      longestFrame = Math.max(longestFrame, performance.now() - before);
    }
    return { sinceLoad: performance.now(), longestFrame };
  }, LAST_MESSAGE);
}

// Each lasts until the frame after it has been drawn.
function timeActions(page: Page): Promise<Record<string, number>> {
  return page.evaluate(async () => {
    const search = document.querySelector(".traffic input") as HTMLInputElement;
    const lines = document.querySelector(".lines") as HTMLElement;
    const time = async (action: () => void) => {
      const started = performance.now();
      action();
      await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
      return performance.now() - started;
    };
    const jump = await time(() => lines.dispatchEvent(new KeyboardEvent("keydown", { key: "Home" })));
    search.value = "54321";
    return { "jump to the first": jump, search: await time(() => search.dispatchEvent(new Event("input"))) };
  });
}

async function measure(inspector: Inspector): Promise<Record<string, number>> {
  const { page, address } = inspector;
  await inspector.reaches("Running");
  await inspector.open("Traffic");
  const watched = watchUntilLast(page);
  const flood = JSON.stringify({ method: "flood", params: { count: MESSAGES } });
  await (await fetch(`${address}call`, { method: "POST", body: flood })).text();
  const { longestFrame } = await watched;
  await page.reload();
  const { sinceLoad } = await watchUntilLast(page);
  return { "longest frame as they come": longestFrame, "reload with all": sinceLoad, ...(await timeActions(page)) };
}

const plugin = installMock(scratch, "weather", "mcp", script("weather"));
for (const name of ["chromium", "firefox"]) {
  const browser = await launchBrowser(name);
  const rounds: Record<string, number>[] = [];
  while (rounds.length < ROUNDS) {
    await withPage(browser, (page) =>
      inspect(page, scratch, [plugin], async (inspector) => {
        rounds.push(await measure(inspector));
      }),
    );
  }
  await browser.close();
  for (const what of Object.keys(rounds[0] ?? {}))
    console.log(`${name}, ${what}: ${Math.round(median(rounds.map((round) => round[what] ?? Number.NaN)))} ms`);
}
