import { type ToolPlugin } from "./definition.ts";
import { type Methods } from "./lines.ts";
export declare const MCP_CANCEL = "notifications/cancelled";
export declare function mcpMethods(plugin: ToolPlugin): Methods;
