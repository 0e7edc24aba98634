import { crc32 } from "node:zlib";
import { writeJson } from "../json.ts";
import type { StreamEvent } from "./wire.ts";

const stringType = 7;

function integer(value: number, bytes: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

const header = (name: string, value: string) =>
  Buffer.concat([
    integer(name.length, 1),
    Buffer.from(name),
    integer(stringType, 1),
    integer(value.length, 2),
    Buffer.from(value),
  ]);

const withChecksum = (bytes: Buffer) => Buffer.concat([bytes, integer(crc32(bytes), 4)]);

/** One frame of Amazon's binary event stream. */
export function eventFrame({ name = "", data }: StreamEvent): Buffer {
  const headers = Buffer.concat([
    header(":event-type", name),
    header(":content-type", "application/json"),
    header(":message-type", "event"),
  ]);
  const payload = Buffer.from(writeJson(data));
  const lengths = Buffer.concat([integer(headers.length + payload.length + 16, 4), integer(headers.length, 4)]);
  return withChecksum(Buffer.concat([withChecksum(lengths), headers, payload]));
}
