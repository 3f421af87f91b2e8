// Started by ci/interop-inspector, with the programs on PATH and nothing to reach but loopback.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { audit } from "../pages/audit.ts";
import { type Inspector, inspect } from "../pages/inspector/inspector.ts";
import { runScenarios, type Scenario } from "../pages/scenarios.ts";
import { agentEnvironment } from "./agents.ts";
import { SERVERS, type Server } from "./mcp/subjects.ts";
import { GREETING, startModelServer } from "./model-server.ts";

async function assertNoFault(inspector: Inspector): Promise<void> {
  await inspector.open("Traffic");
  await inspector.shows(/\d+ entries/);
  assert.equal(await inspector.page.locator("nav .badge").count(), 0, "the traffic has a fault");
}

// Each argument of each tool must have a field.
async function openEveryTool({ view }: Inspector): Promise<void> {
  for (const tool of await view.locator(".choices button").all()) {
    await tool.click();
    await view.getByText("Its declaration").click();
    const { name, inputSchema } = JSON.parse(await view.locator(".halves pre").innerText());
    const fields = await view.locator(".arguments > * > .heading code").allInnerTexts();
    assert.deepEqual(fields, Object.keys(inputSchema.properties ?? {}), name);
  }
}

async function fillInForm(inspector: Inspector, values: object): Promise<void> {
  for (const [name, value] of Object.entries(values)) {
    const field = inspector.field(name);
    const isChoice = await field.evaluate((control) => control.tagName === "SELECT");
    await (isChoice ? field.selectOption(String(value)) : field.fill(String(value)));
  }
}

function serverScenario({ name, command: [command, ...args], call }: Server): Scenario {
  return (page, folder) => {
    // Otherwise the memory server writes into its package.
    const entry = { command, args, env: { MEMORY_FILE_PATH: join(folder, "memory.jsonl") }, cwd: process.env.SERVERS };
    writeFileSync(join(folder, "mcp.json"), JSON.stringify({ mcpServers: { [name]: entry } }));
    return inspect(page, folder, ["--mcp-config", "mcp.json", name], async (inspector) => {
      await inspector.open("Tools");
      await openEveryTool(inspector);
      await inspector.chooseTool(call.tool);
      await fillInForm(inspector, call.arguments);
      await inspector.button("Call").click();
      await inspector.shows("Done", inspector.latestCall);
      const result = await inspector.latestCall.locator(".content").first().innerText();
      assert.ok(result.replace(/\s/g, "").includes(call.gives.replace(/\s/g, "")), result);
      await audit(page, `real-${name}`);
      await assertNoFault(inspector);
      if (name !== "everything") return;

      await inspector.open("Check");
      await inspector.button("Run the check").click();
      await page.frameLocator("iframe").getByText("Conformant", { exact: true }).waitFor({ timeout: 600_000 });
      await audit(page, "real-check");
    });
  };
}

function agentScenario(name: string, words: string[]): Scenario {
  return (page, folder) =>
    inspect(page, folder, ["--call-timeout", "60", ...words], async (inspector) => {
      await inspector.open("Chat");
      await inspector.say("Say hello");
      await inspector.shows(GREETING.join(""));
      await inspector.say("Create the file note");
      await inspector.shows("It asks for permission");
      await audit(page, `real-${name}`);
      await page.locator(".question button.primary").first().click();
      await inspector.say("Talk without end");
      assert.equal(existsSync(join(folder, "note")), true);
      await page.locator(".turn").nth(2).locator(".words").first().waitFor();
      await inspector.button("Cancel").click();
      await inspector.shows("The turn was cancelled.");
      await assertNoFault(inspector);
    });
}

const model = await startModelServer();
Object.assign(process.env, agentEnvironment(model.url));
mkdirSync(join(homedir(), "files"));
await runScenarios({
  ...Object.fromEntries(SERVERS.map((server) => [`the server ${server.name}`, serverScenario(server)])),
  "OpenCode through the tunnel": agentScenario("opencode", [resolve("host/plugins/agents/ora.opencode")]),
  "the Codex adapter": agentScenario("codex", ["--dialect", "acp", "--", "codex-acp"]),
});
model.stop();
