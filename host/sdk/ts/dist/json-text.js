// Work on JSON as text, since a parse would round large integers. All of it takes text that JSON.parse has accepted.
const MAX_DEPTH = 64;
function endOfString(text, start) {
    for (let quote = text.indexOf('"', start + 1);; quote = text.indexOf('"', quote + 1)) {
        let backslashes = 0;
        while (text[quote - backslashes - 1] === "\\")
            backslashes += 1;
        if (backslashes % 2 === 0)
            return quote + 1;
    }
}
// Each string, bracket, colon and comma, with where it starts and ends.
function* tokens(text) {
    const next = /["{}[\]:,]/g;
    for (let found = next.exec(text); found; found = next.exec(text)) {
        if (found[0] === '"')
            next.lastIndex = endOfString(text, found.index);
        yield [found[0], found.index, next.lastIndex];
    }
}
// The members of an object, each as its own text. Anything else has none.
export function members(text = "") {
    const found = new Map();
    if (!text.trimStart().startsWith("{"))
        return found;
    let depth = 0;
    let key;
    let valueStart = 0;
    for (const [kind, start, end] of tokens(text)) {
        if (depth === 1 && kind === '"')
            key ??= JSON.parse(text.slice(start, end));
        if (depth === 1 && kind === ":")
            valueStart = end;
        if (depth === 1 && key !== undefined && (kind === "," || kind === "}")) {
            found.set(key, text.slice(valueStart, start).trim());
            key = undefined;
        }
        if ("{[".includes(kind))
            depth += 1;
        if ("}]".includes(kind))
            depth -= 1;
    }
    return found;
}
// An object whose members are JSON text already. Those that are undefined are left out.
export function object(texts) {
    const given = Object.entries(texts).filter(([, text]) => text !== undefined);
    return `{${given.map(([key, text]) => `${JSON.stringify(key)}:${text}`).join(",")}}`;
}
// Throws for what is valid JSON, but not valid in ora-ipc.
export function checkStructure(text) {
    const open = []; // The keys so far of each object or array that has not ended.
    let lastString = "";
    for (const [kind, start, end] of tokens(text)) {
        if (kind === '"')
            lastString = text.slice(start, end);
        if ("{[".includes(kind))
            open.push(new Set());
        if (open.length > MAX_DEPTH)
            throw new Error(`the message nests deeper than ${MAX_DEPTH} levels`);
        if ("}]".includes(kind))
            open.pop();
        if (kind !== ":")
            continue;
        const key = JSON.parse(lastString);
        if (open.at(-1)?.has(key))
            throw new Error(`the message has the key ${lastString} twice`);
        open.at(-1)?.add(key);
    }
}
