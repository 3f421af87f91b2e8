// Importing this takes stdin and stdout for the protocol. Whatever else is printed goes to stderr.
import { Console } from "node:console";
import { closeSync, createReadStream, fstatSync, openSync, writeSync } from "node:fs";
import { Socket } from "node:net";
// Moves the pipes to descriptors that no child inherits. A file that is opened gets the lowest free number.
function moveAside() {
    const input = openSync("/proc/self/fd/0", "r");
    const output = openSync("/proc/self/fd/1", "w");
    closeSync(0);
    openSync("/dev/null", "r");
    closeSync(1);
    openSync(fstatSync(2).isSocket() ? "/dev/null" : "/proc/self/fd/2", "a");
    return {
        // A read of Node's own file streams would keep the process from exiting, and Bun has no sockets on a descriptor.
        input: () => process.versions.bun ? createReadStream("", { fd: input }) : new Socket({ fd: input, writable: false }),
        write: async (bytes) => {
            for (let sent = 0; sent < bytes.length;)
                sent += writeSync(output, bytes, sent);
        },
    };
}
function leaveInPlace() {
    const write = process.stdout.write.bind(process.stdout);
    process.stdout.on("error", () => { });
    return {
        input: () => process.stdin,
        write: (bytes) => new Promise((resolve, reject) => write(bytes, (error) => (error ? reject(error) : resolve()))),
    };
}
const canMove = process.platform === "linux" && fstatSync(0).isFIFO() && fstatSync(1).isFIFO();
export const protocolStreams = canMove ? moveAside() : leaveInPlace();
process.stdout.write = process.stderr.write.bind(process.stderr);
Object.assign(console, new Console(process.stderr));
export function log(level, message) {
    process.stderr.write(`[plugin:${level}] ${message}\n`);
}
