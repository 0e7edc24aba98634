import { isUtf8 } from "node:buffer";
import type { Readable } from "node:stream";
import { oneLine } from "./text.ts";
import { UsageError } from "./usage-error.ts";

/** Reads text of at most `megabytes`. `name` is what messages call it. */
export async function readText(stream: Readable, name: string, megabytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > megabytes * 2 ** 20) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new UsageError(oneLine(`Cannot read ${name}: ${(error as Error).message}`));
  }
  const refusal = (why: string) => new UsageError(oneLine(`${name} ${why}.`));
  if (size > megabytes * 2 ** 20) throw refusal(`is larger than the limit of ${megabytes} MB`);

  const bytes = Buffer.concat(chunks);
  // Windows PowerShell redirects to UTF-16, and marks it so.
  const utf16 = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  if (bytes.subarray(0, 4).includes(0)) throw refusal("is binary, or UTF-16 without its mark. Save it as UTF-8");
  const text = new TextDecoder().decode(bytes);
  if (isUtf8(bytes)) return text;
  throw refusal(`is not UTF-8 (line ${text.slice(0, text.indexOf("\ufffd")).split("\n").length}). Save it as UTF-8`);
}
