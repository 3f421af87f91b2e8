import type { Readable } from "node:stream";
export interface ProtocolStreams {
    input(): Readable;
    write(bytes: Buffer): Promise<void>;
}
export declare const protocolStreams: ProtocolStreams;
export declare function log(level: string, message: string): void;
