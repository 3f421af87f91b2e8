// Plugins with tools, for Executa and WebCodex.
import "../stdio.js";
import { executaMethods } from "./executa.js";
import { serveMethods } from "./lines.js";
import { webcodexMethods } from "./webcodex.js";
export { defineTool, InvalidArguments, ToolFailure } from "./definition.js";
const DIALECTS = { executa: executaMethods, webcodex: webcodexMethods };
// Serves the plugin on stdio, and ends the process when the host is done.
export async function serveTools(dialect, plugin) {
    await serveMethods(DIALECTS[dialect](plugin));
    process.exit(0);
}
