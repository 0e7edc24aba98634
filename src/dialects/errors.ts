import type { Refusal } from "../conversation/exchange.ts";
import { isObject, type Json, number, object, parseJson, string } from "../json.ts";

/** Trouble that says nothing about tool calling. */
export type Outage =
  | "auth"
  | "quota"
  | "rate-limited"
  | "overloaded"
  | "model-unavailable"
  | "endpoint-unsupported"
  | "unreachable"
  | "timeout"
  | "bad-response";

export interface Problem {
  kind: Refusal["kind"] | Outage;
  /** The innermost message, out of its wrappers. */
  message: string;
  /** A wait that the body asks for. */
  retryAfterMs?: number;
  /** What a rate limit or quota is about, where it says. `size`: this one request is larger than the whole limit. */
  limit?: "day" | "size" | "concurrency";
  upstream?: string;
}

// Gateways wrap any vendor's error in any status, so the text is searched before the status is believed.
// The patterns see it in lower case, without quotes or escapes.
const wordings: [Problem["kind"], RegExp][] = [
  [
    "signature-missing",
    /missing (an? |required )?thought[_ ]?signature|missing_thought_signature|thought[_ ]?signature is (missing|required)|reasoning details to be preserved|expected thinking or redacted_thinking|must start with a thinking block|thinking\.signature: field required|without its required reasoning item|item with id rs_\S+ not found/,
  ],
  [
    "signature-invalid",
    /(corrupted|invalid) thought[_ ]?signature|thought[_ ]?signature is (not valid|invalid)|thought_signature \(type_bytes\)|invalid (signature|data) in (redacted_)?thinking|blocks in the latest assistant message cannot be modified|invalid_encrypted_content|encrypted content .{0,200}could not be verified/,
  ],
  ["refused", /no endpoints found that (support|can handle)/],
  [
    "bad-generation",
    /tool_use_failed|content[_ ]?(filter|policy|management policy)|data_?inspection_?failed|output_parse_failed|failed_generation|failed to parse (input at pos|tool call)|error parsing tool call/,
  ],
  [
    "context-length",
    /context_length_exceeded|maximum context length|exceed(s|ed)? (the |max )(available |model.{0,20})?context|context (window|size) (has been )?exceeded|(prompt|input) (is )?too long|input tokens exceeded|input token count .{0,30}exceeds|request too large for|request_too_large/,
  ],
  [
    "auth",
    /api[_ -]?key[_ ](is )?(not valid|invalid|expired)|(invalid|incorrect|pass a valid)[_ ](x-)?api[_ -]?key|authentication_?error|security token .{0,40}(invalid|expired)|location is not supported/,
  ],
  [
    "quota",
    /insufficient[_ ](user_)?(quota|balance|credits?|funds)|credit[_ ]balance|(spend|usage)_limit_(exceeded|reached)|specified api usage limits|limit: 0\b|budget has been exceeded|exceededbudget|arrearage|billing (hard )?limit|enforced_spend_limit|exceeds the service quota/,
  ],
  [
    "model-unavailable",
    /model_not_(found|available)|(invalid|unknown|no such)[_ ]model\b|models\/\S+ is not found|model( [^\s,]+)? (was not found|not found|does not exist|not exist|is not available|has been (deprecated|decommissioned|retired))|model identifier is invalid|not a valid model|non-serverless model|on-demand throughput|no endpoints found|no available channel|deploymentnotfound|supported (api )?model names are/,
  ],
  [
    "endpoint-unsupported",
    /((not|isnt) supported|unsupported|not available|not served|only supported) (on|in|for|by|via|with|at) (the |this )?(\S+ )?(endpoint|route|\/?v1\/|responses api)|(does not|doesnt) (support|serve) .{0,50}(endpoint|\/v1\/|responses api)|unsupported[_ ](endpoint|api)|endpoint is not supported|not a chat model|convert_request_failed|message: ?not implemented|requires --jinja|enable-auto-tool-choice/,
  ],
];

/** A 500 that names the request as its cause is a refusal with the wrong status. */
const requestComplaint =
  /jinja|raise_exception|templateerror|badrequesterror|invalid_request_error|invalid_argument|missing corresponding tool call|incompatible|not supported|unsupported/;

const perMinute = /(tokens?|requests?)[ _-]per[ _-]min|\b[rt]pm\b/;

/** Says what an error body means. `status` is the HTTP status, which may be 200. */
export function classify(status: number, body: string, headerWaitMs?: number): Problem {
  const head = body.slice(0, 64_000);
  const text = unescaped(head).replace(/[`'"]/g, "").toLowerCase();
  const parsed = parseJson(body);
  const envelope = object(Array.isArray(parsed) ? parsed[0] : parsed);
  const error = object(envelope.error);
  const retryAfterMs = headerWaitMs ?? retryDelay(text);
  const innerStatus = status === 200 ? (number(error.code) ?? number(error.status_code) ?? status) : status;
  const isPage = /^\s*</.test(head);
  const worded = isPage ? undefined : wordings.find(([, pattern]) => pattern.test(text))?.[0];
  // A limit on tokens per minute is worded like a limit on the context.
  const found = worded === "context-length" && perMinute.test(text) ? "rate-limited" : worded;
  const kind = found ?? kindByStatus(innerStatus, text, retryAfterMs !== undefined);
  const limit = kind === "rate-limited" || kind === "quota" ? limitIn(text) : undefined;
  return {
    // Neither a web page nor an unexplained error under 200 shows that the request was at fault.
    kind: kind === "refused" && (isPage || status === 200) ? "bad-response" : limit === "day" ? "quota" : kind,
    limit,
    message: isPage ? describePage(head) : (innermostMessage(parsed) ?? head.trim()),
    retryAfterMs,
    upstream: string(object(error.metadata).provider_name),
  };
}

function limitIn(text: string): Problem["limit"] {
  const amount = (name: string) => Number(new RegExp(`\\b${name}:? (\\d[\\d,]*)`).exec(text)?.[1]?.replaceAll(",", ""));
  if (/request too large/.test(text) || amount("requested") > amount("limit")) return "size";
  if (/per[ _-]?day|daily|\b[rt]pd\b/.test(text) && !perMinute.test(text)) return "day";
  return /concurren|simultaneous/.test(text) ? "concurrency" : undefined;
}

function kindByStatus(status: number, text: string, namesWait: boolean): Problem["kind"] {
  if (status === 402 || /exceeded your current quota/.test(text)) {
    // Money that is spent does not come back after a wait.
    return namesWait || perMinute.test(text) || /in_flight/.test(text) ? "rate-limited" : "quota";
  }
  const throttled = /rate[_ ]?limit|too many requests|throttlingexception|resource_exhausted/.test(text);
  if (status === 429 || throttled || perMinute.test(text)) return "rate-limited";
  if (status === 401 || status === 403 || status === 407) return "auth";
  if (status === 404 && /previous[_ ]response|response with id/.test(text)) return "refused";
  if (status === 404 && /(?<!\/)\bmodel\b/.test(text)) return "model-unavailable";
  if (status === 404 || status === 405 || status === 501) return "endpoint-unsupported";
  if (status === 410) return "model-unavailable";
  if (status === 413) return "context-length";
  if (status === 400 || status === 422 || (status === 500 && requestComplaint.test(text))) return "refused";
  const busy = /overloaded|unavailable|server_error|api_error|internalserver|modelstreamerror/.test(text);
  return status >= 500 || [408, 409, 424].includes(status) || (status === 200 && busy) ? "overloaded" : "bad-response";
}

/** Undoes any number of layers of string escaping, well enough to search. */
export function unescaped(text: string): string {
  return text.replace(/\\+(u[\da-f]{4}|.|$)/gis, (_, code: string) => {
    if (code.length === 5) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
    return /[nrt]/.test(code) ? " " : code;
  });
}

function retryDelay(text: string): number | undefined {
  const wait = /(?:retrydelay: ?|(?:retry|try again|wait|resets?) (?:in |after )?)(\d.{0,40})/.exec(text)?.[1];
  return wait === undefined ? undefined : durationMs(wait);
}

const unitMs = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** The duration that a text begins with, such as "1m30.5s" or "20 seconds". */
export function durationMs(text: string): number | undefined {
  const parts = [
    ...text.matchAll(/(\d+(?:\.\d+)?) ?(ms|milli[a-z]*|s(?:ec[a-z]*)?|m(?:in[a-z]*)?|h(?:ours?)?)(?![a-z]) ?/gy),
  ];
  if (parts.length === 0) return undefined;
  return parts.reduce((sum, [, count, unit = ""]) => {
    const short = /^(ms|milli)/.test(unit) ? "ms" : (unit[0] as keyof typeof unitMs);
    return sum + Number(count) * unitMs[short];
  }, 0);
}

function innermostMessage(value: Json): string | undefined {
  if (typeof value === "string") {
    const quoted = parseJson(value.slice(value.indexOf("{"), value.lastIndexOf("}") + 1));
    return (isObject(quoted) && innermostMessage(quoted)) || value || undefined;
  }
  if (Array.isArray(value)) return innermostMessage(value[0]);
  if (!isObject(value)) return undefined;
  // FastAPI names the refused field apart from its message.
  if (Array.isArray(value.loc) && typeof value.msg === "string") return `${value.loc.join(".")}: ${value.msg}`;
  const places = [object(value.metadata).raw, value.error, value.message, value.Message, value.detail, value.msg];
  return places.map(innermostMessage).find(Boolean);
}

function describePage(html: string): string {
  const title = /<title[^>]{0,200}>([^<]*)</i.exec(html)?.[1]?.trim();
  return title ? `an HTML page titled "${title}"` : "an HTML page";
}
