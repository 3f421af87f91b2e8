// What real agents ask of their client: files, terminals and a login.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GREETING, promptForTool } from "../model-server.ts";
import { Session, spokenText } from "../scenarios.ts";

// Each plugin's manifest, after its id. They start with the host.
export function serviceManifests(modelUrl: string): Record<string, string> {
  const codexHome = mkdtempSync(join(tmpdir(), "codex-"));
  writeFileSync(join(codexHome, "config.toml"), `openai_base_url = "${modelUrl}/v1"\n[analytics]\nenabled = false\n`);
  const acp = 'dialect = "acp"\nautostart = true';
  return {
    "with-services": `${acp}\ncommand = ["claude-code-acp"]\n[acp]\nfs = true\nterminal = true\n`,
    "logged-out": `${acp}\ncommand = ["codex-acp"]\n[env]\nCODEX_HOME = "${codexHome}"\nCODEX_CONFIG = '{"model": "gpt-5.5"}'\n`,
  };
}

// What the model was shown. The adapter has these tools only if its client offers to serve them.
async function useTool(base: string, folder: string, tool: string, input: object): Promise<string> {
  const session = await Session.open(`${base}/api/plugins/with-services`, { pluginId: "with-services" }, folder);
  const events = await session.prompt(
    promptForTool(`mcp__acp__${tool}`, input),
    async ({ permission, permissionId }) => {
      const optionId = permission?.options.find((each) => each.kind === "allow_once")?.optionId;
      if (optionId) await session.post("permission", { permissionId, outcome: { outcome: "selected", optionId } });
    },
  );
  return spokenText(events);
}

export const SERVICE_SCENARIOS: Record<string, (base: string, folder: string) => Promise<void>> = {
  "claude-code-acp edits a file through the host": async (base, folder) => {
    const file = join(folder, "edited.txt");
    writeFileSync(file, "\ufeffone\r\ntwo\r\n");
    await useTool(base, folder, "Edit", { file_path: file, old_string: "two", new_string: "TWO" });
    assert.equal(readFileSync(file, "utf8"), "\ufeffone\r\nTWO\r\n");
  },
  "claude-code-acp cannot write through a link that leads out": async (base, folder) => {
    const outside = mkdtempSync(join(tmpdir(), "outside-"));
    symlinkSync(outside, join(folder, "link"));
    const shown = await useTool(base, folder, "Write", { file_path: join(folder, "link/new.txt"), content: "x" });
    assert.match(shown, /outside the session's folders/);
    assert.equal(existsSync(join(outside, "new.txt")), false);
  },
  "claude-code-acp runs a command in the host's terminal": async (base, folder) => {
    const command = "[[ -d . ]] && echo parent=$(cat /proc/$PPID/comm)";
    assert.match(
      await useTool(base, folder, "Bash", { command, description: "Run it", timeout: 60_000 }),
      /parent=plugboard/,
    );
  },
  "codex-acp wants a login, and takes one": async (base, folder) => {
    const url = `${base}/api/plugins/logged-out`;
    const post = (route: string, body: object) =>
      fetch(`${url}/${route}`, { method: "POST", body: JSON.stringify(body) });
    const refused = await post("forward", {
      message: { method: "session/new", params: { cwd: folder, mcpServers: [] } },
    });
    const { error } = (await refused.json()) as { error: { code: string; details: { authMethods: { id: string }[] } } };
    assert.equal(error.code, "auth_required");
    assert(error.details.authMethods.some(({ id }) => id === "api-key"));
    assert.equal(
      (await post("authenticate", { methodId: "api-key", _meta: { "api-key": { apiKey: "dummy" } } })).status,
      200,
    );
    const session = await Session.open(url, { pluginId: "logged-out" }, folder);
    assert(spokenText(await session.prompt("Say hello")).endsWith(GREETING.join("")));
  },
};
