// Real coding agents, set up as the manual says, with the stand-in as their model.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { agentEnvironment } from "../agents.ts";
import { blocksInManual, type Host, newFolder, run, TOKEN } from "./setup.ts";

interface Agent {
  name: string;
  // Its configuration, inside HOME, which is also its project.
  file: string;
  command: (prompt: string, modelUrl: string) => string[];
}

export const AGENTS: Agent[] = [
  {
    name: "Claude Code",
    file: ".mcp.json",
    command: (prompt) => ["claude", "--allowedTools", "mcp__plugboard", "--print", prompt],
  },
  { name: "OpenCode", file: "opencode.json", command: (prompt) => ["opencode", "run", prompt] },
  {
    name: "Codex",
    file: ".codex/config.toml",
    command: (prompt, modelUrl) => [
      ...["codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"],
      // A model that Codex knows would have to search for the tools.
      ...["--model", "stand-in", "-c", "model_provider=fake", "-c", "web_search=disabled"],
      ...["-c", `model_providers.fake={name="Stand-in",base_url="${modelUrl}/v1",wire_api="responses"}`, prompt],
    ],
  },
];

export interface Setting {
  modelUrl: string;
  data: string;
  // With none, the agent starts a gateway on stdio.
  host?: Host;
}

// The model must be shown the tool's data, whichever part of the result its client picks.
export async function callThrough(agent: Agent, tool: string, { modelUrl, data, host }: Setting): Promise<void> {
  const home = newFolder();
  const [onStdio = "", overHttp = ""] = blocksInManual(`**${agent.name}**`, agent.file.split(".").at(-1) ?? "");
  const file = join(home, agent.file);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, host ? overHttp.replace("32578", host.port) : onStdio.replace("/path/to/data", data));
  // The stand-in does not search for tools, so Claude Code must show them all.
  const own = { HOME: home, PWD: home, PLUGBOARD_TOKEN: TOKEN, ENABLE_TOOL_SEARCH: "false" };
  const env = { ...process.env, ...agentEnvironment(modelUrl), ...own };
  const said = await run(agent.command(`Call the tool ${tool} with Ada`, modelUrl), { cwd: home, env });
  assert.match(said, /I was shown .*Ada-was-here/);
}
