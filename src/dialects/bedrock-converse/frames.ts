import { crc32 } from "node:zlib";
import { type JsonObject, object, parseJson } from "../../json.ts";
import { BrokenReply, endedEarly } from "../dialect.ts";
import { strictText } from "../sse.ts";

export interface Frame {
  headers: Map<string, string>;
  payload: JsonObject;
}

const preludeBytes = 12;
const checksumBytes = 4;
const damaged = () => new BrokenReply("the reply is not an AWS event stream, or is damaged");

/** Splits AWS's binary event stream: two lengths and their checksum, headers, payload, checksum. */
export function* readFrames(stream: Uint8Array): Generator<Frame> {
  let rest = Buffer.from(stream.buffer, stream.byteOffset, stream.length);
  while (rest.length > 0) {
    if (rest.length < preludeBytes) throw endedEarly();
    const length = rest.readUInt32BE(0);
    const payloadStart = preludeBytes + rest.readUInt32BE(4);
    const payloadEnd = length - checksumBytes;
    if (crc32(rest.subarray(0, 8)) !== rest.readUInt32BE(8) || payloadStart > payloadEnd) throw damaged();
    if (rest.length < length) throw endedEarly();
    if (crc32(rest.subarray(0, payloadEnd)) !== rest.readUInt32BE(payloadEnd)) throw damaged();
    yield {
      headers: readHeaders(rest.subarray(preludeBytes, payloadStart)),
      payload: object(parseJson(strictText(rest.subarray(payloadStart, payloadEnd)))),
    };
    rest = rest.subarray(length);
  }
}

/** By value type. The two that are missing, bytes and string, state their own length. */
const valueBytes = [0, 0, 1, 2, 4, 8, undefined, undefined, 8, 16];

function readHeaders(bytes: Buffer): Map<string, string> {
  const headers = new Map<string, string>();
  for (let at = 0; at < bytes.length; ) {
    const typeAt = at + 1 + bytes.readUInt8(at);
    if (typeAt >= bytes.length) throw damaged();
    const fixed = valueBytes[bytes.readUInt8(typeAt)];
    const valueAt = typeAt + (fixed === undefined ? 3 : 1);
    if (valueAt > bytes.length) throw damaged();
    const end = valueAt + (fixed ?? bytes.readUInt16BE(typeAt + 1));
    headers.set(bytes.toString("utf8", at + 1, typeAt), bytes.toString("utf8", valueAt, end));
    at = end;
  }
  return headers;
}
