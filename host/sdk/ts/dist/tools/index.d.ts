import "../stdio.ts";
import type { ToolPlugin } from "./definition.ts";
import { mcpService } from "./mcp.ts";
export type { ArgumentsOf, CallContext, JsonObject, JsonType, Parameter, Tool, ToolPlugin } from "./definition.ts";
export { defineTool, InvalidArguments, ToolFailure } from "./definition.ts";
declare const DIALECTS: {
    executa: (plugin: ToolPlugin) => {
        methods: import("./lines.ts").Methods;
    };
    mcp: typeof mcpService;
    webcodex: (plugin: ToolPlugin) => {
        methods: import("./lines.ts").Methods;
    };
};
export declare function serveTools(dialect: keyof typeof DIALECTS, plugin: ToolPlugin): Promise<never>;
