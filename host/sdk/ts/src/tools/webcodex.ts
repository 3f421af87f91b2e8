// The protocol of the WebCodex Runner.
import { RpcError } from "../plugin.ts";
import {
  callTool,
  contextFor,
  InvalidArguments,
  inputSchemaOf,
  type JsonObject,
  type Tool,
  ToolFailure,
  type ToolPlugin,
} from "./definition.ts";
import { INVALID_PARAMS, type Methods, objectIn } from "./lines.ts";

const VERSION = "webcodex-plugin-v1";

function initialize({ protocolVersion }: JsonObject): JsonObject {
  if (protocolVersion !== VERSION) throw new RpcError(INVALID_PARAMS, `this plugin speaks only ${VERSION}`);
  return { protocolVersion };
}

function describeTool(tool: Tool): JsonObject {
  const inputSchema = { ...inputSchemaOf(tool), additionalProperties: false };
  return { name: tool.name, description: tool.description, inputSchema };
}

// The Runner retires a plugin that has any other control character in a text than a tab or a line end.
function asContent(text: string): JsonObject[] {
  const asEscape = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return [{ type: "text", text: text.replace(/(?![\t\n\r])\p{Control}/gu, asEscape) }];
}

async function call(plugin: ToolPlugin, params: JsonObject): Promise<JsonObject> {
  const tool = plugin.tools.find(({ name }) => name === params.name);
  if (!tool) throw new RpcError(INVALID_PARAMS, "there is no such tool");
  try {
    const data = await callTool(tool, objectIn(params, "arguments"), contextFor(plugin));
    return { content: asContent(JSON.stringify(data)), structuredContent: data };
  } catch (error) {
    if (!(error instanceof InvalidArguments || error instanceof ToolFailure)) throw error;
    return { content: asContent(error.message), isError: true };
  }
}

export function webcodexMethods(plugin: ToolPlugin): Methods {
  return {
    initialize,
    "tools/list": () => ({ tools: plugin.tools.map(describeTool) }),
    "tools/call": (params) => call(plugin, params),
  };
}
