// Plugins with tools, for Executa, WebCodex and MCP.
import "../stdio.ts";
import type { ToolPlugin } from "./definition.ts";
import { executaMethods } from "./executa.ts";
import { serveLines } from "./lines.ts";
import { mcpService } from "./mcp.ts";
import { webcodexMethods } from "./webcodex.ts";

export type { ArgumentsOf, CallContext, JsonObject, JsonType, Parameter, Tool, ToolPlugin } from "./definition.ts";
export { defineTool, InvalidArguments, ToolFailure } from "./definition.ts";

const DIALECTS = {
  executa: (plugin: ToolPlugin) => ({ methods: executaMethods(plugin) }),
  mcp: mcpService,
  webcodex: (plugin: ToolPlugin) => ({ methods: webcodexMethods(plugin) }),
};

// Serves the plugin on stdio, and ends the process when the host is done.
export async function serveTools(dialect: keyof typeof DIALECTS, plugin: ToolPlugin): Promise<never> {
  await serveLines(DIALECTS[dialect](plugin));
  process.exit(0);
}
