// The Model Context Protocol, in its revisions with a handshake and without one.
import { RpcError } from "../plugin.ts";
import {
  callTool,
  contextFor,
  InvalidArguments,
  inputSchemaOf,
  isObject,
  type JsonObject,
  ToolFailure,
  type ToolPlugin,
} from "./definition.ts";
import { INVALID_PARAMS, INVALID_REQUEST, objectIn, type Service } from "./lines.ts";

const MODERN = "2026-07-28";
const LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const WITH_BATCHES = "2025-03-26";
const META = "io.modelcontextprotocol/";
const UNSUPPORTED_VERSION = -32022;
const CAPABILITIES = { tools: {} };
const NOT_CACHED = { ttlMs: 0, cacheScope: "public" };

function listTools({ tools }: ToolPlugin, { cursor }: JsonObject): JsonObject {
  if (cursor !== undefined && cursor !== null) throw new RpcError(INVALID_PARAMS, "there is no such cursor");
  const described = tools.map((tool) => ({
    name: tool.name,
    description: tool.description,
    inputSchema: inputSchemaOf(tool),
  }));
  return { tools: described, ...NOT_CACHED };
}

async function call(plugin: ToolPlugin, params: JsonObject): Promise<JsonObject> {
  const tool = plugin.tools.find(({ name }) => name === params.name);
  if (!tool) throw new RpcError(INVALID_PARAMS, "there is no such tool");
  try {
    const data = await callTool(tool, objectIn(params, "arguments"), contextFor(plugin));
    return { content: [{ type: "text", text: JSON.stringify(data) }], structuredContent: data };
  } catch (error) {
    if (!(error instanceof InvalidArguments || error instanceof ToolFailure)) throw error;
    return { content: [{ type: "text", text: error.message }], isError: true };
  }
}

// A request is modern if its _meta has a protocol version. Throws for one that is modern, and not valid.
function isModern(params: JsonObject): boolean {
  const meta = objectIn(params, "_meta");
  const requested = meta[`${META}protocolVersion`];
  if (requested === undefined) return false;
  if (requested !== MODERN)
    throw new RpcError(UNSUPPORTED_VERSION, "unsupported protocol version", { supported: [MODERN], requested });
  if (!isObject(meta[`${META}clientCapabilities`]))
    throw new RpcError(INVALID_PARAMS, "_meta lacks the client's capabilities");
  return true;
}

export function mcpService(plugin: ToolPlugin): Service {
  const serverInfo = { name: plugin.name, version: plugin.version };
  let agreedRevision: string | undefined;

  function initialize({ protocolVersion: offer }: JsonObject): JsonObject {
    if (agreedRevision) throw new RpcError(INVALID_REQUEST, "initialize has been sent already");
    agreedRevision = LEGACY.find((revision) => revision === offer) ?? LEGACY[0];
    return { protocolVersion: agreedRevision, capabilities: CAPABILITIES, serverInfo };
  }

  const inItsEra =
    (handler: (params: JsonObject) => JsonObject | Promise<JsonObject>) =>
    async (params: JsonObject): Promise<JsonObject> => {
      if (isModern(params))
        return { ...(await handler(params)), resultType: "complete", _meta: { [`${META}serverInfo`]: serverInfo } };
      if (!agreedRevision) throw new RpcError(INVALID_PARAMS, "send initialize first, or a version in _meta");
      return handler(params);
    };

  return {
    methods: {
      initialize,
      ping: () => ({}),
      "server/discover": inItsEra(() => ({ supportedVersions: [MODERN], capabilities: CAPABILITIES, ...NOT_CACHED })),
      "tools/list": inItsEra((params) => listTools(plugin, params)),
      "tools/call": inItsEra((params) => call(plugin, params)),
    },
    cancelMethod: "notifications/cancelled",
    takesBatches: () => agreedRevision === WITH_BATCHES,
  };
}
