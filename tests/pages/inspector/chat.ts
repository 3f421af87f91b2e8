// The chat with an agent.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { audit, HOSTILE } from "../audit.ts";
import { installMock, runScenarios, script } from "../scenarios.ts";
import { type Inspector, inspect } from "./inspector.ts";

function withAgent(
  page: Page,
  folder: string,
  name: string,
  use: (inspector: Inspector) => Promise<void>,
): Promise<void> {
  return inspect(page, folder, [installMock(folder, "coder", "acp", script(name))], async (inspector) => {
    await inspector.open("Chat");
    await use(inspector);
  });
}

await runScenarios({
  "a turn streams, outlives a reload, and asks for permission": (page, folder) =>
    withAgent(page, folder, "agent", async (inspector) => {
      await audit(page, "chat-empty");
      await inspector.say(`Rename ${HOSTILE}`);
      await inspector.shows("It is used");
      await inspector.shows("The agent is working…");
      await page.reload();
      await inspector.shows("I should find its uses first.");
      await inspector.request("go_on");
      await inspector.open("Chat");
      await inspector.shows("count = 0");
      await inspector.shows("The agent waits for your answer.");
      await page.locator(".tool-call summary").filter({ hasText: "completed" }).click();
      await inspector.shows("main.py:12");
      await audit(page, "chat-permission");

      await inspector.button("Reject").press("Enter");
      await inspector.shows("You said no.");
      assert.deepEqual(await page.locator(".words").allTextContents(), [
        `It is used once: ${HOSTILE}`,
        "\nYou said no.",
      ]);
      await inspector.shows("You chose “Reject” for: Edit main.py");
      await page.locator(".question").waitFor({ state: "detached" });
      await inspector.say("Nonsense");
      await inspector.shows("still here");
      await audit(page, "chat");
    }),

  "a turn is cancelled, also at a permission request, and another crashes": (page, folder) =>
    withAgent(page, folder, "agent", async (inspector) => {
      await inspector.say("/wait");
      await inspector.shows("waiting", page.locator(".words"));
      await inspector.button("Cancel").click();
      await inspector.shows("The turn was cancelled.");
      await inspector.say("/permission");
      await inspector.shows("It asks for permission");
      await inspector.button("Cancel").click();
      await page.locator(".question").waitFor({ state: "detached" });

      await inspector.button("New chat").click();
      await inspector.say("/stream 20000");
      await inspector.shows("19999");
      await inspector.button("New chat").click();
      await inspector.say("/crash");
      await inspector.shows("plugin_eof");
      await inspector.shows("The plugin has failed");
      await audit(page, "chat-failed");
      await inspector.button("Restart").click();
      await inspector.shows("a new session begins here");
      await inspector.say("Back again");
      await inspector.shows("Back again", page.locator(".words"));
    }),

  "a turn is followed again after the connection breaks, and a cancel that is ignored says so": (page, folder) =>
    inspect(
      page,
      folder,
      ["--call-timeout", "600", installMock(folder, "coder", "acp", "--fault", "ignores-cancel")],
      async (inspector) => {
        await inspector.open("Chat");
        await inspector.say("/wait");
        await inspector.shows("waiting", page.locator(".words"));
        await page.evaluate(() => {
          document.querySelector(".turn")?.classList.add("before-the-break");
          window.stop();
        });
        await page.locator(".turn:not(.before-the-break) .words").waitFor();
        await inspector.button("Cancel").click();
        await inspector.shows("has not ended its turn yet");
        assert.equal(await page.locator(".turn").count(), 1);
      },
    ),

  "a login is offered, and the message is kept": (page, folder) =>
    withAgent(page, folder, "login", async (inspector) => {
      await inspector.say("Hello");
      await inspector.shows("The agent needs a login");
      await audit(page, "chat-login");
      await inspector.button("With a browser").click();
      await page.locator(".question").waitFor({ state: "detached" });
      await inspector.button("Send").click();
      await inspector.shows("Hello", page.locator(".words"));
    }),
});
