// A handler throws this to choose its error's code. Anything else gets -32603.
export class RpcError extends Error {
    code;
    data;
    constructor(code, message, data) {
        super(message);
        this.code = code;
        this.data = data;
    }
}
let defined = {};
export function definePlugin(config) {
    defined = config;
}
export function definedPlugin() {
    return defined;
}
