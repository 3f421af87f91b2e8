// Plugins with tools, for Executa, WebCodex and MCP.
import "../stdio.ts";
import type { ToolPlugin } from "./definition.ts";
import { executaMethods } from "./executa.ts";
import { serveMethods } from "./lines.ts";
import { MCP_CANCEL, mcpMethods } from "./mcp.ts";
import { webcodexMethods } from "./webcodex.ts";

export type { ArgumentsOf, CallContext, JsonObject, JsonType, Parameter, Tool, ToolPlugin } from "./definition.ts";
export { defineTool, InvalidArguments, ToolFailure } from "./definition.ts";

const DIALECTS = { executa: executaMethods, mcp: mcpMethods, webcodex: webcodexMethods };

// Serves the plugin on stdio, and ends the process when the host is done.
export async function serveTools(dialect: keyof typeof DIALECTS, plugin: ToolPlugin): Promise<never> {
  await serveMethods(DIALECTS[dialect](plugin), dialect === "mcp" ? MCP_CANCEL : undefined);
  process.exit(0);
}
