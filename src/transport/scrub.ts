export type Scrub = (text: string) => string;

export const redacted = "[redacted]";

/** An echo is recognised by any stretch of a secret this long, so cutting it short or splitting it hides nothing. */
const stretch = 12;
/** A shorter "secret", such as the key "x" of a local server, would blank out ordinary words. */
const shortest = 6;

const accountIds = new RegExp(
  [
    /(?<=\b(?:user|account|org|organization|project|team|workspace|tenant)[_-]?id\\*["']?\s?[:=]\s?\\*["']?)[\w.@-]{3,}/,
    /(?<=\b(?:openai-organization|openai-project|organization)\\*":\s?\\*")[\w-]+/,
    /\b(?:org|user|proj|acct)[-_](?=\w*[\dA-Z])\w{12,}/,
    /(?<=\b(?:organization|account|team|workspace) [(`'"]?)[\da-f]{8}-[\da-f-]{27}/,
    /(?<=\bprojects\\*\/|\bproject_number:|\bproject #?(?=\d{6}))[\w-]+/,
    /(?<=\barn(?::|%3A)aws[\w-]{0,10}(?:(?::|%3A)[\w-]{0,40}){2}(?::|%3A))\d{12}/,
    // OpenAI and DeepSeek show the two ends of a refused key.
    /(?<![\w*-])[\w-]{2,40}\*{4,}[\w-]{2,12}|(?<![\w*])\*{4,}[\w-]{4}\b/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

/** A model's id as reports give it. On Bedrock and Vertex it can hold the account's. */
export const publicModel = (model: string): string => model.replace(accountIds, redacted);

/** Removes account ids and these secrets: plain, escaped for JSON, URLs or HTML, or as base64 or hex. */
export function scrubber(secrets: string[]): Scrub {
  const pieces = new Map<number, Set<string>>();
  for (const form of [...new Set(secrets)].filter(({ length }) => length >= shortest).flatMap(encodings)) {
    const length = Math.min(form.length, stretch);
    const known = pieces.get(length) ?? new Set();
    for (let at = 0; at + length <= form.length; at++) known.add(form.slice(at, at + length));
    pieces.set(length, known);
  }
  const scrub = (text: string) => (pieces.size > 0 ? removePieces(text, pieces) : text).replace(accountIds, redacted);

  // Names, ids and summaries recur in result after result.
  const known = new Map<string, string>();
  return (text) => {
    if (text.length < shortest) return text;
    if (text.length > 200) return scrub(text);
    if (known.size > 2000) known.clear();
    const clean = known.get(text) ?? scrub(text);
    known.set(text, clean);
    return clean;
  };
}

function encodings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // Inside a longer value the secret may begin at any of three offsets, and its edges blend with their neighbours.
  const base64 = [0, 1, 2].flatMap((skip) => {
    const whole = bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3));
    return [whole.toString("base64"), whole.toString("base64url")];
  });
  const hex = bytes.toString("hex");
  return [secret, decode(secret).plain, ...base64, hex, hex.toUpperCase()].filter(({ length }) => length >= shortest);
}

function removePieces(text: string, pieces: Map<number, Set<string>>): string {
  const { plain, starts } = /[\\%&]/.test(text) ? decode(text) : { plain: text, starts: undefined };
  const sourceOf = (at: number) => (starts ? (starts[at] ?? text.length) : at);
  let clean = "";
  let copied = 0;
  for (let at = 0; at < plain.length; at++) {
    for (const [length, known] of pieces) {
      if (!known.has(plain.slice(at, at + length))) continue;
      const start = sourceOf(at);
      if (start > copied || clean === "") clean += text.slice(copied, start) + redacted;
      copied = Math.max(copied, sourceOf(at + length));
    }
  }
  return clean + text.slice(copied);
}

const escapes =
  /\\+u([\da-f]{4})|\\+x([\da-f]{2})|%(?:25)*([\da-f]{2})|&#x([\da-f]{1,4});|&#(\d{1,5});|&(amp|lt|gt|quot);|\\+(.?)|./gis;
const entities: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"' };

/** The text without escapes, and where each of its characters began. */
function decode(text: string): { plain: string; starts: number[] } {
  let plain = "";
  const starts: number[] = [];
  for (const match of text.matchAll(escapes)) {
    const [whole, unicode, byte, percent, hexEntity, decimal, entity, escaped] = match;
    const hex = unicode ?? byte ?? percent ?? hexEntity;
    if (hex ?? decimal) plain += String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number(decimal));
    else plain += entity ? entities[entity.toLowerCase()] : escaped || whole[0];
    starts.push(match.index);
  }
  return { plain, starts };
}

/** A copy of plain data with every string scrubbed. */
export function scrubAll<Value>(value: Value, scrub: Scrub): Value {
  if (typeof value === "string") return scrub(value) as Value;
  if (Array.isArray(value)) return value.map((item) => scrubAll(item, scrub)) as Value;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [scrub(key), scrubAll(item, scrub)])) as Value;
}
