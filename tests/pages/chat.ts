// Drives the example chat page. Arguments: its folder, and then the command of a host that has the test's agent.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Page } from "playwright-core";
import { launchBrowser, serveFolder, withPage } from "./browser.ts";

const TOKEN = "the-page-token";
const HOSTILE = '<img src=x onerror="document.title=1">';
const [folder = "", program = "", ...args] = process.argv.slice(2);
const [origin, strangersOrigin] = [await serveFolder(folder), await serveFolder(folder)];
const host = spawn(program, [...args, "--port", "0", "--token", TOKEN, "--allow-origin", origin], {
  stdio: ["ignore", "pipe", "inherit"],
});
const hostExited = once(host, "exit");
const [listening] = await once(createInterface({ input: host.stdout }), "line");
const base = listening.replace("listening on ", "");

async function ask(route: string, body?: object): Promise<ReturnType<typeof JSON.parse>> {
  const headers = { Authorization: `Bearer ${TOKEN}` };
  const response = await fetch(`${base}/api/plugins/agent/${route}`, {
    method: body ? "POST" : "GET",
    headers,
    body: body && JSON.stringify(body),
  });
  assert.equal(response.status, 200, route);
  return response.json();
}

async function fillInSetup(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await page.getByLabel("Host").fill(base);
  await page.getByLabel("Token").fill(TOKEN);
  await page.getByLabel("Agent").fill("agent");
  await page.getByRole("button", { name: "Start" }).click();
}

async function send(page: Page, text: string): Promise<void> {
  await page.getByLabel("Message").fill(text);
  await page.getByRole("button", { name: "Send" }).click();
}

async function chat(page: Page): Promise<void> {
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const paragraphs = () => page.locator("article p").allTextContents();
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));

  await fillInSetup(page, strangersOrigin);
  await page.getByText(`--allow-origin ${strangersOrigin}`).waitFor();

  await fillInSetup(page, origin);
  await button("With a browser").click();
  await send(page, `Tell ${HOSTILE}`);
  await page.getByText("First, ").waitFor();

  await page.reload();
  await page.getByText("First, ").waitFor();
  await ask("invoke", { method: "go_on" });
  await button("Allow").waitFor();

  await page.reload();
  await button("Allow").click();
  await button("Send").waitFor();
  const firstTurn = [`Tell ${HOSTILE}`, `First, then ${HOSTILE}`, "Change a file (completed)", "I was told: allow"];
  assert.deepEqual(await paragraphs(), firstTurn);

  await send(page, "/wait");
  await page.getByText("waiting").waitFor();
  await page.getByText("The agent is working").waitFor();
  await button("Stop").click();
  await button("Send").waitFor();
  assert.equal(await page.locator("#working:visible, #not-running").count(), 0);
  const bothTurns = [...firstTurn, "/wait", "waiting", "The turn ended: cancelled"];
  assert.deepEqual(await paragraphs(), bothTurns);

  await page.reload();
  await page.getByText("The turn ended").waitFor();
  assert.deepEqual(await paragraphs(), bothTurns);
  assert.equal(await page.locator("img, fieldset").count(), 0);
  assert.equal(await page.locator("#problem").textContent(), "");
  assert.deepEqual(
    requested.filter((url) => url.includes(TOKEN)),
    [],
  );
  const { turns } = await ask("turns");
  assert.deepEqual(
    turns.map((turn: { stopReason: string }) => turn.stopReason),
    ["end_turn", "cancelled"],
  );

  await send(page, "/stream 20000");
  await page.getByText("19998 19999").waitFor();
  await send(page, "/crash");
  await page.getByText("The turn failed").waitFor();
  await send(page, "Still there?");
  await page.getByText("The agent has ended").waitFor();
  await button("New chat").click();
  await button("Start").click();
  await button("With a browser").waitFor();
}

const browser = await launchBrowser("chromium");
try {
  await withPage(browser, chat);
} finally {
  await browser.close();
  host.kill();
  await hostExited;
}
