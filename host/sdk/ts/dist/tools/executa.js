// The Executa protocol, version 2, without reverse calls.
import { RpcError } from "../plugin.js";
import { callTool, contextFor, InvalidArguments, schemaOf, ToolFailure, } from "./definition.js";
import { INVALID_PARAMS, METHOD_NOT_FOUND, objectIn } from "./lines.js";
function describeTool({ name, description, parameters }) {
    const listed = Object.entries(parameters).map(([parameterName, parameter]) => ({
        name: parameterName,
        required: parameter.required ?? true,
        ...schemaOf(parameter),
    }));
    return { name, description, parameters: listed };
}
async function invoke(plugin, params) {
    if (typeof params.tool !== "string")
        throw new RpcError(INVALID_PARAMS, "tool must be a name");
    const tool = plugin.tools.find(({ name }) => name === params.tool);
    if (!tool)
        throw new RpcError(METHOD_NOT_FOUND, "there is no such tool");
    const context = contextFor(plugin, objectIn(objectIn(params, "context"), "credentials"));
    try {
        const data = await callTool(tool, objectIn(params, "arguments"), context);
        return { success: true, tool: tool.name, data };
    }
    catch (error) {
        if (error instanceof InvalidArguments)
            throw new RpcError(INVALID_PARAMS, error.message);
        if (error instanceof ToolFailure)
            return { success: false, tool: tool.name, error: error.message };
        throw error;
    }
}
export function executaMethods(plugin) {
    const { name, version, description, tools, credentials = [] } = plugin;
    return {
        initialize: () => ({ protocolVersion: "2.0", serverInfo: { name, version }, capabilities: {} }),
        describe: () => ({
            name,
            version,
            description,
            tools: tools.map(describeTool),
            credentials: credentials.map((credential) => ({ name: credential })),
        }),
        invoke: (params) => invoke(plugin, params),
        health: () => ({ status: "ready" }),
    };
}
