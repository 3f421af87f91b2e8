// The settings that point each real agent at the stand-in model, and turn off all that would use the network.

export interface RealAgent {
  pluginId: string;
  // If set, the agent runs in the acp dialect, with no tunnel, in place of a ready-made plugin.
  command?: string[];
  // The mode in which the agent asks before it runs a command, if it does not start in one.
  askingMode?: string;
  // Whether `plugboard-check --exercise` must find `command` conformant.
  conformant?: boolean;
}

export const AGENTS: RealAgent[] = [
  { pluginId: "ora.opencode" },
  { pluginId: "opencode-direct", command: ["opencode", "acp"] },
  { pluginId: "ora.claude", askingMode: "default" },
  { pluginId: "codex-direct", command: ["codex-acp"], conformant: true },
];

const SWITCHES = [
  "OPENCODE_DISABLE_AUTOUPDATE",
  "OPENCODE_DISABLE_MODELS_FETCH",
  "OPENCODE_DISABLE_DEFAULT_PLUGINS",
  "OPENCODE_DISABLE_LSP_DOWNLOAD",
  "OPENCODE_DISABLE_SHARE",
  "OPENCODE_DISABLE_CLAUDE_CODE",
  "OPENCODE_PURE",
  "DO_NOT_TRACK",
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
  "DISABLE_AUTOUPDATER",
  "DISABLE_TELEMETRY",
  "DISABLE_ERROR_REPORTING",
  "NO_BROWSER",
];

export function agentEnvironment(modelUrl: string): Record<string, string> {
  const openCode = {
    autoupdate: false,
    share: "disabled",
    model: "fake/m",
    small_model: "fake/m",
    enabled_providers: ["fake"],
    permission: { bash: "ask", edit: "ask" },
    provider: {
      fake: {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${modelUrl}/v1`, apiKey: "dummy" },
        models: { m: { tool_call: true, limit: { context: 100000, output: 4096 } } },
      },
    },
  };
  const codex = {
    // Codex opens each turn with a warning about a model that it does not know, and has its newer models call tools
    // from scripts.
    model: "gpt-5.5",
    model_provider: "fake",
    model_providers: { fake: { name: "Stand-in", base_url: `${modelUrl}/v1`, wire_api: "responses" } },
    web_search: "disabled",
  };
  return {
    ...Object.fromEntries(SWITCHES.map((name) => [name, "1"])),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(openCode),
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "dummy",
    CODEX_CONFIG: JSON.stringify(codex),
    // The mode in which Codex asks the client, also in the checker's sessions. By default it asks a second model.
    INITIAL_AGENT_MODE: "read-only",
  };
}
