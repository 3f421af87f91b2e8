// Plugins with tools, for Executa, WebCodex and MCP.
import "../stdio.js";
import { executaMethods } from "./executa.js";
import { serveLines } from "./lines.js";
import { mcpService } from "./mcp.js";
import { webcodexMethods } from "./webcodex.js";
export { defineTool, InvalidArguments, ToolFailure } from "./definition.js";
const DIALECTS = {
    executa: (plugin) => ({ methods: executaMethods(plugin) }),
    mcp: mcpService,
    webcodex: (plugin) => ({ methods: webcodexMethods(plugin) }),
};
// Serves the plugin on stdio, and ends the process when the host is done.
export async function serveTools(dialect, plugin) {
    await serveLines(DIALECTS[dialect](plugin));
    process.exit(0);
}
