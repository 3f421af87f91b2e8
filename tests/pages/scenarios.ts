// Runs a file's scenarios, each with a new page and a new folder. The programs under test come from PATH.
// The file's arguments: chromium or firefox, and perhaps a part of a scenario's name.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { launchBrowser, withPage } from "./browser.ts";

export type Scenario = (page: Page, folder: string) => Promise<void>;

// The path of a mock's script in plugins/.
export function script(name: string): string {
  return join(import.meta.dirname, "plugins", `${name}.jsonc`);
}

// Gives the plugin's folder.
export function installMock(folder: string, id: string, ...mock: string[]): string {
  execFileSync("plugboard-mock", [...mock, "--install", join(folder, id)]);
  return join(folder, id);
}

export async function runScenarios(scenarios: Record<string, Scenario>): Promise<void> {
  const [browserName = "chromium", part = ""] = process.argv.slice(2);
  const chosen = Object.entries(scenarios).filter(([name]) => name.includes(part));
  assert.notEqual(chosen.length, 0, "no scenario has that name");
  const browser = await launchBrowser(browserName);
  for (const [name, scenario] of chosen) {
    const folder = mkdtempSync(join(tmpdir(), "plugboard-page-"));
    try {
      await withPage(browser, (page) => scenario(page, folder));
      console.log(`ok   ${name}`);
    } catch (error) {
      console.error(`FAIL ${name}`, error);
      process.exitCode = 1;
    }
    rmSync(folder, { recursive: true });
  }
  await browser.close();
}
