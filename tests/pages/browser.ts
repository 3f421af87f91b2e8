// Chromium, from PATH, and a server for a folder of static files.

import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { basename, extname, join, resolve } from "node:path";
import type { Page } from "playwright-core";

const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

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

// Fails if the page's script throws.
export async function withPage(use: (page: Page) => Promise<void>): Promise<void> {
  const playwright: typeof import("playwright-core") = createRequire(resolve("build/node_modules/index.js"))(
    "playwright-core",
  );
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await playwright.chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage();
  const thrown: Error[] = [];
  page.on("pageerror", (error) => thrown.push(error)).setDefaultTimeout(120_000);
  try {
    await use(page);
    if (thrown[0]) throw thrown[0];
  } catch (error) {
    console.error(`The page says:\n${await page.locator("body").innerText()}`);
    throw error;
  } finally {
    await browser.close();
  }
}
