import { collectBreaches } from "../conversation/breach.ts";
import type { Deviation, Reply } from "../conversation/exchange.ts";
import { isObject, type JsonObject, object, parseJson, writeJson } from "../json.ts";
import { BrokenReply, type Dialect } from "./dialect.ts";
import { classify, type Problem } from "./errors.ts";
import { strictText, throwIfError } from "./sse.ts";

const lenient = new TextDecoder();
const asText = (bytes: Uint8Array): string => lenient.decode(bytes);

/** Reads a whole HTTP reply, streamed or not. */
export function readReply(
  dialect: Dialect,
  status: number,
  bytes: Uint8Array,
  streamed: boolean,
  retryAfterMs?: number,
): Reply | Problem {
  if (status < 200 || status > 299) return classify(status, asText(bytes), retryAfterMs);
  const opening = asText(bytes.subarray(0, 4096)).trimStart()[0];
  if (opening === "<") return classify(200, asText(bytes));

  const deviations = new Set<Deviation>();
  const isStream = streamed && opening !== "{" && opening !== "[";
  try {
    const body = isStream ? dialect.assemble(bytes, (deviation) => deviations.add(deviation)) : plainBody(bytes);
    throwIfError(body);
    const decoded = dialect.decode(body);
    if (!decoded) throw new BrokenReply(`the body is no ${dialect.id} reply`, body.message ? body : undefined);
    const { wire, responseId, ...rest } = decoded;
    const turn = { role: "assistant" as const, wire, responseId, edits: [], ...dialect.read(wire) };
    const breaches = collectBreaches((report) => {
      if (isStream) return dialect.checkStream(bytes, report);
      if (streamed) report("not-streamed", "a request for a stream gets events", "it gets one JSON body");
      dialect.checkBody(body, report);
    });
    return { ...rest, turn, breaches, deviations: [...deviations, ...breaches.map(({ kind }) => kind)] };
  } catch (error) {
    if (!(error instanceof BrokenReply)) throw error;
    return error.error ? classify(200, writeJson(error.error)) : { kind: "bad-response", message: error.message };
  }
}

function plainBody(bytes: Uint8Array): JsonObject {
  const body = parseJson(strictText(bytes));
  if (isObject(body)) return body;
  // Google's compatible endpoint wraps its errors in an array.
  if (Array.isArray(body)) throwIfError(object(body[0]));
  throw new BrokenReply(bytes.length === 0 ? "the body is empty" : "the body is cut short or not a JSON object");
}
