// A tool throws this for a failure that it expects. The model reads the message.
export class ToolFailure extends Error {
}
export class InvalidArguments extends Error {
}
// Gives `run` the types of its arguments.
export function defineTool(tool) {
    return tool;
}
export function isObject(value) {
    return typeof value === "object" && value !== null && !Array.isArray(value);
}
function hasType(value, type) {
    if (type === "integer")
        return Number.isInteger(value);
    if (type === "array")
        return Array.isArray(value);
    if (type === "object")
        return isObject(value);
    return typeof value === type;
}
function checkArgument(name, { type, required = true, items = "string" }, value) {
    if (value === undefined) {
        if (required)
            throw new InvalidArguments(`${name} is required`);
        return;
    }
    if (!hasType(value, type))
        throw new InvalidArguments(`${name} must be of the type ${type}`);
    if (Array.isArray(value) && !value.every((element) => hasType(element, items)))
        throw new InvalidArguments(`${name} must hold only ${items} values`);
}
// Models often write null for what they mean to leave out, so it counts as that.
export async function callTool(tool, given, context) {
    const args = {};
    for (const [name, parameter] of Object.entries(tool.parameters)) {
        args[name] = Object.hasOwn(given, name) ? (given[name] ?? undefined) : undefined;
        checkArgument(name, parameter, args[name]);
    }
    const result = await tool.run(args, context);
    if (!isObject(result))
        throw new TypeError(`${tool.name} must return an object, and not an array or any other value`);
    return result;
}
export function contextFor({ credentials = [] }, fromHost = {}) {
    const fromEnvironment = Object.fromEntries(credentials.map((name) => [name, process.env[name]]));
    return { credentials: { ...fromEnvironment, ...fromHost } };
}
export function schemaOf({ type, description, items = "string" }) {
    return type === "array" ? { type, description, items: { type: items } } : { type, description };
}
export function inputSchemaOf({ parameters }) {
    const all = Object.entries(parameters);
    return {
        type: "object",
        properties: Object.fromEntries(all.map(([key, parameter]) => [key, schemaOf(parameter)])),
        required: all.filter(([, parameter]) => parameter.required !== false).map(([key]) => key),
    };
}
