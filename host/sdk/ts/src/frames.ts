import { checkStructure } from "./json-text.ts";

export const REQUEST = 1;
export const RESPONSE = 2;
export const NOTIFICATION = 3;
// A header is the payload's size in four bytes, and then the type.
const TYPE_OFFSET = 4;
const HEADER_BYTES = 5;
const MAX_PAYLOAD_BYTES = 8 * 1024 * 1024;

// Throws for a message that a host would reject.
export function encodeFrame(type: number, text: string): Buffer {
  const size = Buffer.byteLength(text);
  if (size > MAX_PAYLOAD_BYTES)
    throw new Error(`the message would be ${size} bytes, over the limit of ${MAX_PAYLOAD_BYTES}`);
  checkStructure(text);
  const frame = Buffer.allocUnsafe(HEADER_BYTES + size);
  frame.writeInt32BE(size);
  frame[TYPE_OFFSET] = type;
  frame.write(text, HEADER_BYTES);
  return frame;
}

// Throws on a framing error, after which the stream cannot be followed.
export async function* decodeFrames(input: AsyncIterable<Buffer>): AsyncGenerator<{ type: number; text: string }> {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  let pieces: Buffer[] = [];
  let held = 0;
  let wanted = HEADER_BYTES;
  for await (const piece of input) {
    pieces.push(piece);
    held += piece.length;
    if (held < wanted) continue;
    let bytes = Buffer.concat(pieces);
    while (bytes.length >= HEADER_BYTES) {
      const size = bytes.readInt32BE();
      const type = bytes.readUInt8(TYPE_OFFSET);
      if (size < 1 || size > MAX_PAYLOAD_BYTES) throw new Error(`the host sent a frame of length ${size}`);
      if (type < REQUEST || type > NOTIFICATION) throw new Error(`the host sent a frame of type ${type}`);
      wanted = HEADER_BYTES + size;
      if (bytes.length < wanted) break;
      yield { type, text: decoder.decode(bytes.subarray(HEADER_BYTES, wanted)) };
      bytes = bytes.subarray(wanted);
      wanted = HEADER_BYTES;
    }
    pieces = [bytes];
    held = bytes.length;
  }
  if (held > 0) throw new Error("stdin ended inside a frame");
}
