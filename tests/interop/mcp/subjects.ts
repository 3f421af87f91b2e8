// The programs under test, and what is known of each.
export interface Server {
  name: string;
  // In the folder of the packages.
  command: string[];
  revision: string;
  call: { tool: string; arguments: object; gives: string };
  // The rules that it is known to break. None is a `must`.
  warnings: string[];
  // It has the tools count and reveal, a resource and a prompt.
  isOurs?: boolean;
}

const reference = (name: string, ...args: string[]): string[] => [
  "node",
  `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`,
  ...args,
];
const OF_SDK_1 = ["lists/bad-cursor", "tools/call/unknown-tool", "portable/output-draft"];
const ADD = { tool: "add", arguments: { a: 2, b: 3 }, gives: '"sum":5' };
const THOUGHT = { thought: "First", thoughtNumber: 1, totalThoughts: 1, nextThoughtNeeded: false };

export const SERVERS: Server[] = [
  {
    name: "everything",
    command: reference("everything"),
    revision: "2025-11-25",
    call: { tool: "echo", arguments: { message: "hi" }, gives: "Echo: hi" },
    warnings: [...OF_SDK_1, "cancel/nothing-more", "logging/bad-level"],
  },
  {
    name: "filesystem",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is a variable of the configuration file.
    command: reference("filesystem", "${HOME}/files"),
    revision: "2025-11-25",
    call: { tool: "list_allowed_directories", arguments: {}, gives: "/files" },
    warnings: OF_SDK_1,
  },
  {
    name: "memory",
    command: reference("memory"),
    revision: "2025-11-25",
    call: { tool: "read_graph", arguments: {}, gives: "entities" },
    warnings: OF_SDK_1,
  },
  {
    name: "sequential-thinking",
    command: reference("sequential-thinking"),
    revision: "2025-11-25",
    call: { tool: "sequentialthinking", arguments: THOUGHT, gives: '"thoughtNumber":1' },
    warnings: [...OF_SDK_1, "portable/description-length"],
  },
  {
    name: "typescript-1",
    command: ["node", "server-v1.mjs"],
    revision: "2025-11-25",
    call: ADD,
    warnings: OF_SDK_1,
    isOurs: true,
  },
  {
    name: "typescript-2",
    command: ["node", "server-v2.mjs"],
    revision: "2026-07-28",
    call: ADD,
    warnings: ["version/unsupported-later", "lists/bad-cursor"],
    isOurs: true,
  },
  {
    name: "python",
    command: ["python3", "server.py"],
    revision: "2025-11-25",
    call: ADD,
    warnings: [
      "jsonrpc/unknown-method/code",
      "capabilities/extras-declared",
      "lists/bad-cursor",
      "tools/call/unknown-tool",
      "cancel/nothing-more",
      "resources/read/missing",
      "prompts/get/unknown",
      "prompts/get/missing-argument",
    ],
    isOurs: true,
  },
];

// By the version of the official TypeScript SDK: the rules that its client is known to break. None is a `must`.
export const CLIENT_WARNINGS: Record<string, string[]> = {
  "1": ["client/batch/answered", "client/schema/unknown-draft", "client/initialize/never-cancelled"],
  "2": ["client/batch/answered", "client/result-type/missing", "client/schema/bounded", "client/subscriptions/routed"],
};
