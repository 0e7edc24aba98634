import { open } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { clip, oneLine } from "../../text.ts";
import { UsageError } from "../../usage-error.ts";
import { GGUF_MAGIC, ggufTemplates } from "./gguf.ts";

export interface ChatTemplate {
  text: string;
  /** Special tokens, such as `eos_token`, where the file spells them out. */
  tokens: Record<string, string>;
  /** Which one it is, in a file that holds several. */
  name?: string;
}

interface Contents {
  templates: Map<string, string>;
  tokens?: ChatTemplate["tokens"];
}

// Configs that list thousands of added tokens reach a few megabytes; templates reach tens of kilobytes.
const LARGEST_FILE = 16 * 2 ** 20;
const LARGEST_TEMPLATE = 2 ** 20;

/** Reads a Jinja file, a tokenizer_config.json, a chat_template.json or a GGUF file. */
export async function readTemplate(path: string, name?: string): Promise<ChatTemplate> {
  try {
    return choose(await read(path), name);
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    const reason = ("code" in error && REASONS[String(error.code)]) || error.message;
    throw new UsageError(oneLine(`${path}: ${clip(reason, 400)}`));
  }
}

const REASONS: Record<string, string> = {
  ENOENT: "no such file. A server's address starts with http:// or https://.",
  EISDIR: "this is a folder. Name the chat_template.jinja, tokenizer_config.json or GGUF file in it.",
  ERR_ENCODING_INVALID_ENCODED_DATA: "this is neither a GGUF file nor UTF-8 text. Save a template as UTF-8.",
};

async function read(path: string): Promise<Contents> {
  const file = await open(path);
  try {
    const first = await file.read(Buffer.alloc(GGUF_MAGIC.length));
    const start = first.buffer.subarray(0, first.bytesRead);
    // By content, since Ollama stores its models under their hashes.
    if (start.toString() === GGUF_MAGIC) return { templates: ggufTemplates(file.fd) };
    if (/\.gguf$/i.test(path)) throw new UsageError("this is not a GGUF file. Is it a Git LFS pointer?");
    const bytes = Buffer.concat([start, await buffer(file.createReadStream({ end: LARGEST_FILE, autoClose: false }))]);
    if (bytes.length > LARGEST_FILE) throw new UsageError("this is not a GGUF file, and is larger than 16 MB.");
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    const isJson = /\.json$/i.test(path) || /^\s*\{\s*"/.test(text);
    return isJson ? fromConfig(text) : { templates: new Map([["default", text]]) };
  } finally {
    await file.close();
  }
}

function fromConfig(text: string): Contents {
  // Python writes `"model_max_length": Infinity`, and reads it back.
  const config = fields(parseJson(text.replace(/(?<=[^\\]": ?)Infinity\b/g, "null")));
  const given = config.chat_template;
  const named = Array.isArray(given)
    ? given.map(fields).map(({ name, template }) => [name, template])
    : Object.entries(typeof given === "string" ? { default: given } : fields(given));
  const tokens = Object.entries(config)
    .filter(([key]) => key.endsWith("_token"))
    .map(([key, token]) => [key, fields(token).content ?? token]);
  return { templates: new Map(named.filter(isTextPair)), tokens: Object.fromEntries(tokens.filter(isTextPair)) };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`this is not valid JSON: ${(error as SyntaxError).message}`);
  }
}

const fields = (value: unknown): Record<string, unknown> => (typeof value === "object" ? { ...value } : {});
const isTextPair = (pair: unknown[]): pair is [string, string] => pair.every((item) => typeof item === "string");

/** For a request with tools, Transformers and llama.cpp both take `tool_use` over `default`. */
function choose({ templates, tokens = {} }: Contents, wanted?: string): ChatTemplate {
  const names = [...templates.keys()];
  if (names.length === 0) {
    throw new UsageError("there is no chat template in it. Newer models keep theirs in chat_template.jinja.");
  }
  const usual = names.length === 1 ? names[0] : ["tool_use", "default"].find((name) => templates.has(name));
  const name = wanted ?? usual;
  const text = name === undefined ? undefined : templates.get(name);
  if (text === undefined) throw new UsageError(`choose a template with --name. It has: ${names.join(", ")}.`);
  if (text.trim() === "") throw new UsageError("the template is empty.");
  if (Buffer.byteLength(text) > LARGEST_TEMPLATE) throw new UsageError("the template is larger than 1 MB.");
  return { text, tokens, ...(names.length > 1 && { name }) };
}
