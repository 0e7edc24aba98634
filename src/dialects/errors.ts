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
  ["refused", /no endpoints found that support/],
  ["bad-generation", /tool_use_failed|failed to parse (input at pos|tool call)|error parsing tool call/],
  [
    "context-length",
    /context_length_exceeded|maximum context length|exceeds? the (available |model.{0,20})?context|context (window|size) (has been )?exceeded|(prompt|input) is too long|input token count .{0,30}exceeds|request too large for|request_too_large/,
  ],
  [
    "auth",
    /api[_ -]?key[_ ](is )?(not valid|invalid|expired)|(invalid|incorrect|pass a valid)[_ ](x-)?api[_ -]?key|authentication_?error|security token .{0,40}(invalid|expired)|location is not supported/,
  ],
  [
    "quota",
    /insufficient[_ ](user_)?(quota|balance|credits?|funds)|credit[_ ]balance|(spend|usage)_limit_(exceeded|reached)|specified api usage limits|limit: 0\b|quotaid: ?\w*perday|budget has been exceeded|exceeds the service quota/,
  ],
  [
    "model-unavailable",
    /model_not_(found|available)|(invalid|unknown|no such)[_ ]model\b|models\/\S+ is not found|model( [^\s,]+)? (was not found|not found|does not exist|not exist|is not available|has been (deprecated|decommissioned|retired))|model identifier is invalid|not a valid model|non-serverless model|on-demand throughput|no endpoints found|no available channel|deploymentnotfound/,
  ],
  [
    "endpoint-unsupported",
    /(not supported|unsupported|not available|not served|only supported) (on|in|for|by|via|with|at) (the |this )?(\S+ )?(endpoint|\/?v1\/|responses api)|(does not|doesnt) (support|serve) .{0,50}(endpoint|\/v1\/|responses api)|unsupported[_ ](endpoint|api)|endpoint is not supported|not a chat model|convert_request_failed|message: ?not implemented|requires --jinja|enable-auto-tool-choice/,
  ],
];

/** A 500 that names the request as its cause is a refusal with the wrong status. */
const requestComplaint =
  /jinja|raise_exception|templateerror|badrequesterror|invalid_request_error|invalid_argument|missing corresponding tool call|incompatible|not supported|unsupported/;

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
  const kind =
    (isPage ? undefined : wordings.find(([, pattern]) => pattern.test(text))?.[0]) ??
    kindByStatus(innerStatus, text, retryAfterMs !== undefined);
  return {
    // Neither a web page nor an unexplained error under 200 shows that the request was at fault.
    kind: kind === "refused" && (isPage || status === 200) ? "bad-response" : kind,
    message: isPage ? describePage(head) : (innermostMessage(parsed) ?? head.trim()),
    retryAfterMs,
    upstream: string(object(error.metadata).provider_name),
  };
}

function kindByStatus(status: number, text: string, namesWait: boolean): Problem["kind"] {
  if (status === 402 || (/exceeded your current quota/.test(text) && !namesWait)) return "quota";
  if (status === 429 || /rate[_ ]?limit|throttlingexception|resource_exhausted/.test(text)) return "rate-limited";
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
  const wait = /(?:retrydelay: ?|(?:retry|try again) in )(?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+)(m?s))?/.exec(text);
  if (!wait?.slice(1).some(Boolean)) return undefined;
  const [, hours = 0, minutes = 0, rest = 0, unit] = wait;
  return (Number(hours) * 60 + Number(minutes)) * 60_000 + (Number(rest) || 0) * (unit === "ms" ? 1 : 1000);
}

function innermostMessage(value: Json): string | undefined {
  if (typeof value === "string") {
    const quoted = parseJson(value.slice(value.indexOf("{"), value.lastIndexOf("}") + 1));
    return (isObject(quoted) && innermostMessage(quoted)) || value || undefined;
  }
  if (Array.isArray(value)) return innermostMessage(value[0]);
  if (!isObject(value)) return undefined;
  const places = [object(value.metadata).raw, value.error, value.message, value.Message, value.detail, value.msg];
  return places.map(innermostMessage).find(Boolean);
}

function describePage(html: string): string {
  const title = /<title[^>]{0,200}>([^<]*)</i.exec(html)?.[1]?.trim();
  return title ? `an HTML page titled "${title}"` : "an HTML page";
}
