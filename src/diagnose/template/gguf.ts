import { readSync } from "node:fs";
import { UsageError } from "../../usage-error.ts";

export const GGUF_MAGIC = "GGUF";

// The largest vocabularies make a header of about 16 MB.
const LARGEST_HEADER = 128 * 2 ** 20;
const CHUNK = 2 ** 20;
const DEEPEST = 8;
const STRING = 8;
const ARRAY = 9;
/** Bytes in a value, by the number of its type. */
const WIDTHS = [1, 1, 2, 2, 4, 4, 4, 1, undefined, undefined, 8, 8, 8];

/** The chat templates in a GGUF header, by name. The weights are never read. */
export function ggufTemplates(file: number): Map<string, string> {
  const header = new Cursor(file);
  header.skip(GGUF_MAGIC.length);
  const version = header.uint32();
  if (version !== 2 && version !== 3) throw new UsageError("only little-endian GGUF of version 2 or 3 can be read.");
  header.size(); // The number of tensors.
  const templates = new Map<string, string>();
  for (let left = header.size(); left > 0; left--) {
    const key = /^tokenizer\.chat_template(?:\.(.+))?$/.exec(header.string());
    const type = header.uint32();
    if (key && type === STRING) templates.set(key[1] ?? "default", header.string());
    else skipValues(header, type, 1, 0);
  }
  return templates;
}

function skipValues(header: Cursor, type: number, count: number, depth: number): void {
  const width = WIDTHS[type];
  if (width) header.skip(width * count);
  else if (type === STRING) for (let i = 0; i < count; i++) header.skip(header.size());
  else if (type === ARRAY && depth < DEEPEST) {
    for (let i = 0; i < count; i++) skipValues(header, header.uint32(), header.size(), depth + 1);
  } else throw new UsageError(`the GGUF header is damaged: an unknown type, or arrays over ${DEEPEST} deep.`);
}

class Cursor {
  readonly #file: number;
  #chunk = Buffer.alloc(0);
  #chunkStart = 0;
  #position = 0;

  constructor(file: number) {
    this.#file = file;
  }

  skip(length: number): void {
    this.#position += length;
    if (this.#position > LARGEST_HEADER) throw new UsageError("the GGUF header is damaged, or larger than 128 MB.");
  }

  uint32(): number {
    const offset = this.#take(4);
    return this.#chunk.readUInt32LE(offset);
  }

  size(): number {
    return this.uint32() + this.uint32() * 2 ** 32;
  }

  string(): string {
    const length = this.size();
    const offset = this.#take(length);
    return this.#chunk.toString("utf8", offset, offset + length);
  }

  /** Moves past some bytes, and returns where in the chunk they lie. */
  #take(length: number): number {
    const start = this.#position;
    this.skip(length);
    if (this.#position > this.#chunkStart + this.#chunk.length) {
      const chunk = Buffer.allocUnsafe(Math.max(length, CHUNK));
      this.#chunk = chunk.subarray(0, readSync(this.#file, chunk, 0, chunk.length, start));
      this.#chunkStart = start;
      if (this.#chunk.length < length) throw new UsageError("the file ends inside its GGUF header.");
    }
    return start - this.#chunkStart;
  }
}
