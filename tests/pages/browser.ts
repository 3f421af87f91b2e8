// Chromium and Firefox, from PATH, and a server for a folder of static files.

import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { basename, extname, join, resolve } from "node:path";
import type { Browser, Page } from "playwright-core";

const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
export const WIDE = { width: 1280, height: 800 };
export const requireTool = createRequire(resolve("build/node_modules/index.js"));

// Gives its origin.
export async function serveFolder(folder: string): Promise<string> {
  const server = createServer(async (request, response) => {
    const name = basename(request.url ?? "") || "index.html";
    const content = await readFile(join(folder, name)).catch(() => undefined);
    response.writeHead(content ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" }).end(content);
  }).unref();
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function pathOf(program: string): string {
  return execFileSync("which", [program], { encoding: "utf8" }).trim();
}

export function launchBrowser(name: string): Promise<Browser> {
  const { chromium, firefox }: typeof import("playwright-core") = requireTool("playwright-core");
  if (name === "chromium")
    return chromium.launch({ executablePath: pathOf(name), args: ["--disable-gpu", "--disable-quic"] });
  // This channel drives an ordinary Firefox. That cannot change its colour scheme on the way, so it is always dark.
  const firefoxUserPrefs = { "layout.css.prefers-color-scheme.content-override": 0 };
  return firefox.launch({ channel: "moz-firefox", executablePath: pathOf("firefox-esr"), firefoxUserPrefs });
}

// Fails if the page's script throws, or breaks the page's policy.
export async function withPage(browser: Browser, use: (page: Page) => Promise<void>): Promise<void> {
  const page = await browser.newPage({ viewport: WIDE });
  const thrown: Error[] = [];
  page.setDefaultTimeout(Number(process.env.PAGE_PATIENCE ?? 120_000));
  page.on("pageerror", (error) => {
    // For a screenshot, Playwright adds a style of its own.
    if (!(process.env.SCREENSHOTS && error.message.includes("style-src"))) thrown.push(error);
  });
  await page.addInitScript(() => {
    addEventListener("securitypolicyviolation", (event) =>
      reportError(new Error(`${event.violatedDirective} is violated`)),
    );
  });
  try {
    await use(page);
    if (thrown[0]) throw thrown[0];
  } catch (error) {
    console.error(...thrown, `The page says:\n${(await page.locator("body").innerText()).slice(0, 2000)}`);
    throw error;
  } finally {
    await page.close();
  }
}
