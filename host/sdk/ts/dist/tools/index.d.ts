import "../stdio.ts";
import type { ToolPlugin } from "./definition.ts";
import { executaMethods } from "./executa.ts";
import { mcpMethods } from "./mcp.ts";
import { webcodexMethods } from "./webcodex.ts";
export type { ArgumentsOf, CallContext, JsonObject, JsonType, Parameter, Tool, ToolPlugin } from "./definition.ts";
export { defineTool, InvalidArguments, ToolFailure } from "./definition.ts";
declare const DIALECTS: {
    executa: typeof executaMethods;
    mcp: typeof mcpMethods;
    webcodex: typeof webcodexMethods;
};
export declare function serveTools(dialect: keyof typeof DIALECTS, plugin: ToolPlugin): Promise<never>;
