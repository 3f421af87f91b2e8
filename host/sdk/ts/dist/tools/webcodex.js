// The protocol of the WebCodex Runner.
import { RpcError } from "../plugin.js";
import { callTool, contextFor, InvalidArguments, inputSchemaOf, ToolFailure, } from "./definition.js";
import { INVALID_PARAMS, objectIn } from "./lines.js";
const VERSION = "webcodex-plugin-v1";
function initialize({ protocolVersion }) {
    if (protocolVersion !== VERSION)
        throw new RpcError(INVALID_PARAMS, `this plugin speaks only ${VERSION}`);
    return { protocolVersion };
}
function describeTool(tool) {
    const inputSchema = { ...inputSchemaOf(tool), additionalProperties: false };
    return { name: tool.name, description: tool.description, inputSchema };
}
// The Runner retires a plugin that has any other control character in a text than a tab or a line end.
function asContent(text) {
    const asEscape = (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return [{ type: "text", text: text.replace(/(?![\t\n\r])\p{Control}/gu, asEscape) }];
}
async function call(plugin, params) {
    const tool = plugin.tools.find(({ name }) => name === params.name);
    if (!tool)
        throw new RpcError(INVALID_PARAMS, "there is no such tool");
    try {
        const data = await callTool(tool, objectIn(params, "arguments"), contextFor(plugin));
        return { content: asContent(JSON.stringify(data)), structuredContent: data };
    }
    catch (error) {
        if (!(error instanceof InvalidArguments || error instanceof ToolFailure))
            throw error;
        return { content: asContent(error.message), isError: true };
    }
}
export function webcodexMethods(plugin) {
    return {
        initialize,
        "tools/list": () => ({ tools: plugin.tools.map(describeTool) }),
        "tools/call": (params) => call(plugin, params),
    };
}
