// What every view must be like, at both widths and in both colour schemes.
// With SCREENSHOTS=FOLDER in the environment, it also leaves a picture of each there.

import assert from "node:assert/strict";
import { join } from "node:path";
import type Axe from "axe-core";
import type { Page } from "playwright-core";
import { requireTool, WIDE } from "./browser.ts";

const PHONE = { width: 390, height: 844 };
// Wherever this is taken for markup, an element appears and a script runs.
export const HOSTILE = `</script></pre><img id=planted src=x onerror="document.title='owned'"><!--`;

function nextFrames(page: Page): Promise<void> {
  return page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(() => drawn()))));
}

function findViolations(page: Page): Promise<string[]> {
  return page.evaluate(async () => {
    const { violations } = await (window as unknown as { axe: typeof Axe }).axe.run({
      iframes: false,
      resultTypes: ["violations"],
    });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`),
    );
  });
}

// Only a table may scroll sideways.
function findTooWide(page: Page): Promise<string[]> {
  return page.evaluate(() =>
    [...document.querySelectorAll("html, .view, .log, .detail, .card")]
      .filter((element) => element.scrollWidth > element.clientWidth + 1)
      .map((element) => `${element.tagName} ${element.className}`),
  );
}

export async function audit(page: Page, view: string): Promise<void> {
  assert.equal(await page.locator("#planted").count(), 0, `${view} has taken text for markup`);
  assert.notEqual(await page.title(), "owned");
  await page.evaluate((requireTool("axe-core") as typeof Axe).source);
  const browser = page.context().browser()?.browserType().name();
  const colorSchemes = browser === "chromium" ? (["dark", "light"] as const) : (["dark"] as const);
  for (const size of [PHONE, WIDE]) {
    await page.setViewportSize(size);
    for (const colorScheme of colorSchemes) {
      if (colorSchemes.length > 1) await page.emulateMedia({ colorScheme });
      await nextFrames(page);
      const name = `${view}-${browser}-${size.width}-${colorScheme}`;
      if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
      assert.deepEqual(await findViolations(page), [], name);
      assert.deepEqual(await findTooWide(page), [], name);
    }
  }
}
