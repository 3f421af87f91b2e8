// Plugins with tools, for Executa, WebCodex and MCP.
import "../stdio.js";
import { executaMethods } from "./executa.js";
import { serveMethods } from "./lines.js";
import { MCP_CANCEL, mcpMethods } from "./mcp.js";
import { webcodexMethods } from "./webcodex.js";
export { defineTool, InvalidArguments, ToolFailure } from "./definition.js";
const DIALECTS = { executa: executaMethods, mcp: mcpMethods, webcodex: webcodexMethods };
// Serves the plugin on stdio, and ends the process when the host is done.
export async function serveTools(dialect, plugin) {
    await serveMethods(DIALECTS[dialect](plugin), dialect === "mcp" ? MCP_CANCEL : undefined);
    process.exit(0);
}
