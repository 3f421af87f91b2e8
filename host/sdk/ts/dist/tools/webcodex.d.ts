import { type ToolPlugin } from "./definition.ts";
import { type Methods } from "./lines.ts";
export declare function webcodexMethods(plugin: ToolPlugin): Methods;
