export declare const REQUEST = 1;
export declare const RESPONSE = 2;
export declare const NOTIFICATION = 3;
export declare function encodeFrame(type: number, text: string): Buffer;
export declare function decodeFrames(input: AsyncIterable<Buffer>): AsyncGenerator<{
    type: number;
    text: string;
}>;
