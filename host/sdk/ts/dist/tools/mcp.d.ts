import { type ToolPlugin } from "./definition.ts";
import { type Service } from "./lines.ts";
export declare function mcpService(plugin: ToolPlugin): Service;
