import type { IncomingHttpHeaders } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Reply } from "./conversation.ts";
import { behaviourOf, conforming, type Exchange, type Instance } from "./exchange.ts";
import type { Fault } from "./faults/fault.ts";
import { isObject, writeJson } from "./json.ts";
import { lookUpModels } from "./model-list.ts";
import { answer } from "./pipeline.ts";
import { expectedProfile, type Profile, sampleModels } from "./profiles.ts";
import { invalid, Refusal } from "./refusal.ts";
import { countInputTokens, render } from "./render.ts";
import type { Observed, Setup } from "./settings.ts";
import { recall } from "./stored-responses.ts";
import { checkFields } from "./validate.ts";
import { chat } from "./wire/chat/index.ts";
import { wires } from "./wire/index.ts";
import type { StreamEvent, Wire } from "./wire/wire.ts";

export interface Received {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  readText(): Promise<string>;
}

/** An HTTP response, and what its chunks hold. */
interface Answer {
  status: number;
  headers: Record<string, string>;
  chunks: (string | Buffer)[];
  body?: unknown;
  events?: StreamEvent[];
}

/** Finds the dialect and the vendor for a request, and gives their answer with a record of how it came about. */
export async function respond(received: Received, setup: Setup, instance: Instance) {
  const { method, path, query } = received;
  const wire = wires.find((each) => each.path.test(path) || each.counting?.path.test(path));
  const observed: Omit<Observed, "sent"> = { method, path, text: "" };
  const result = (sent: Answer) => ({ observed, answer: sent, requestIdHeader: (wire ?? chat).requestIdHeader });
  const rules = conforming();
  const scope = setup.signatureScope?.(path);
  if (scope) rules.scope = [scope];
  let { profile } = setup;
  try {
    const models = method === "GET" && lookUpModels(received, sampleModels(profile));
    if (models) return result(json(200, models));
    if (!wire || method !== "POST") throw new Refusal(404, `Invalid URL (${method} ${path})`);

    const counting = wire.counting?.path.test(path) ? wire.counting : undefined;
    if (!counting) Object.assign(observed, { dialect: wire.dialect, lacks: wire.lacks });
    observed.text = await received.readText();
    observed.body = parseBody(observed.text);
    if (setup.latencyMs) await sleep(setup.latencyMs, undefined, { ref: false });

    const body = counting?.request?.(observed.body) ?? observed.body;
    const groups = (counting ?? wire).path.exec(path)?.groups ?? {};
    const model = modelOf(body, groups.model);
    profile ??= expectedProfile(wire, model, body);
    const request = { ...wire.parse(body, { groups, model, profile }), model };
    const behaviour = behaviourOf(request, wire, profile);
    const exchange = { request, wire, profile, behaviour, rules, instance, key: keyOf(received) };
    recall(exchange);
    if (counting) return result(json(200, counting.body(countInputTokens(render(exchange)))));
    // A copy, since faults edit the request.
    if (setup.observe) observed.request = structuredClone(request);

    checkFields(body, exchange);
    const faults = setup.faults.filter(({ rate }) => instance.random.chance(rate)).map(({ fault }) => fault);
    observed.reply = await answer(exchange, faults, setup);
    return result(written(observed.reply, exchange, faults, query));
  } catch (error) {
    observed.reply = undefined;
    observed.refusal = asRefusal(error);
    return result(refused(observed.refusal, wire ?? chat, profile, rules.upstream));
  }
}

function parseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw invalid("The request body is not valid JSON.");
  }
}

function modelOf(body: unknown, inPath = ""): string {
  const model = isObject(body) && typeof body.model === "string" ? body.model : "";
  return model || decodeURIComponent(inPath);
}

export function keyOf({ headers, query }: Received): string {
  const key = headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers["api-key"] ?? query.get("key");
  return String(key ?? /(?:Bearer |Credential=)(\S+?)(?:\/\d{8}\/|$)/i.exec(headers.authorization ?? "")?.[1] ?? "");
}

function json(status: number, body: unknown, headers = {}): Answer {
  const text = writeJson(body);
  const length = String(Buffer.byteLength(text));
  const all = { "content-type": "application/json", "content-length": length, ...headers };
  return { status, body, headers: all, chunks: [text] };
}

function written(reply: Reply, exchange: Exchange, faults: Fault[], query: URLSearchParams): Answer {
  const { request, wire, profile, rules } = exchange;
  const provider = rules.upstream ?? profile.host;
  const routed = <Data>(data: Data) => (provider ? { ...data, provider } : data);
  if (!request.stream) return json(200, routed(wire.body(reply, exchange)));

  const changed = faults.reduce((all, fault) => fault.events?.(all) ?? all, wire.events(reply, exchange));
  const events = changed.map((event) => ({ ...event, data: routed(event.data) }));
  const { contentType, chunks } = wire.frame(events, query);
  const count = rules.streamEnd === "cut" ? Math.floor(chunks.length / 2) : chunks.length;
  const keepAlive = profile.host && contentType === "text/event-stream" ? [": OPENROUTER PROCESSING\n\n"] : [];
  return {
    status: 200,
    headers: { "content-type": contentType },
    events: events.slice(0, count),
    chunks: [...keepAlive, ...chunks.slice(0, count)],
  };
}

function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof URIError) return invalid("The model name in the path is not properly percent-encoded.");
  if (error instanceof RangeError) return invalid("The request is nested too deeply.");
  return new Refusal(500, `The simulator failed: ${error}`);
}

function refused(refusal: Refusal, wire: Wire, profile: Profile | undefined, upstream: string | undefined): Answer {
  const { status, particulars } = refusal;
  const { body, headers } = wire.error(refusal, profile);
  const host = upstream ?? (particulars.fromGoogle || particulars.fromModel ? profile?.host : undefined);
  const metadata = { raw: writeJson(body), provider_name: host };
  const routed = { error: { message: "Provider returned error", code: status, metadata } };
  return json(status, host ? routed : body, { ...headers, ...particulars.headers });
}
