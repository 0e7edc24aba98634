import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { conforming, type Instance, type Rules } from "./exchange.ts";
import type { ChosenFault } from "./faults/index.ts";
import { newId } from "./ids.ts";
import { writeJson } from "./json.ts";
import type { AllowedTools } from "./model/permission.ts";
import { answer } from "./pipeline.ts";
import { invalid, Refusal } from "./refusal.ts";
import { anthropic } from "./wire/anthropic.ts";
import { chat } from "./wire/chat.ts";
import { converse } from "./wire/converse.ts";
import { gemini } from "./wire/gemini.ts";
import { responses } from "./wire/responses.ts";
import type { Wire } from "./wire/wire.ts";

export interface Setup {
  instance: Instance;
  faults: ChosenFault[];
  latencyMs: number;
  allowedTools: AllowedTools;
}

const wires = [chat, responses, anthropic, gemini, converse];
const maxBodyMiB = 16;

/** Any name is served; these show each kind of behaviour. */
const models = ["sim-1", "gemini-3.8-flash", "gemini-2.5-flash", "claude-sonnet-4-6", "gpt-5.5", "deepseek-v4"];

export async function serve(incoming: IncomingMessage, outgoing: ServerResponse, setup: Setup): Promise<void> {
  const [path = "", query] = (incoming.url ?? "").split("?");
  const wire = wires.find((candidate) => candidate.path.test(path));
  const rules = conforming();
  outgoing.setHeader((wire ?? chat).requestIdHeader, `req_${newId()}`);
  try {
    if (incoming.method === "GET" && path.endsWith("/models")) {
      const data = models.map((id) => ({ id, object: "model", created: 0, owned_by: "canary" }));
      return sendJson(outgoing, 200, { object: "list", data });
    }
    if (!wire || incoming.method !== "POST") throw new Refusal(404, `Invalid URL (${incoming.method} ${path})`);
    const body = await readBody(incoming);
    if (setup.latencyMs > 0) await sleep(setup.latencyMs, undefined, { ref: false });

    const { instance, allowedTools } = setup;
    const parameters = new URLSearchParams(query);
    const request = wire.parse(body, wire.path.exec(path)?.groups ?? {});
    const exchange = { request, key: keyOf(incoming, parameters), rules, instance, allowedTools };
    const faults = setup.faults.filter(({ rate }) => instance.random.chance(rate)).map(({ fault }) => fault);
    const reply = await answer(exchange, wire.complaints, faults);

    const routed = <Body>(data: Body) => ({ ...data, provider: rules.upstream });
    if (!request.stream) return sendJson(outgoing, 200, routed(wire.body(reply, exchange)));
    const written = faults.reduce((all, fault) => fault.events?.(all) ?? all, wire.events(reply, exchange));
    const events = written.map((event) => ({ ...event, data: routed(event.data) }));
    const { contentType, chunks } = wire.frame(events, parameters);
    outgoing.writeHead(200, { "content-type": contentType });
    for (const chunk of rules.streamEnd === "cut" ? chunks.slice(0, chunks.length / 2) : chunks) outgoing.write(chunk);
    outgoing.end();
  } catch (error) {
    refuse(outgoing, asRefusal(error), wire ?? chat, rules);
  }
}

async function readBody(incoming: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBodyMiB * 2 ** 20) break;
    chunks.push(chunk);
  }
  if (size > maxBodyMiB * 2 ** 20) {
    // The rest is thrown away unread, so that a client which is still sending gets to see the refusal.
    incoming.resume();
    throw new Refusal(413, `The request body is larger than ${maxBodyMiB} MiB.`);
  }
  try {
    return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch {
    throw invalid("The request body is not valid JSON.");
  }
}

function keyOf({ headers }: IncomingMessage, parameters: URLSearchParams): string {
  const key = headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers["api-key"] ?? parameters.get("key");
  return String(key ?? /(?:Bearer |Credential=)(\S+?)(?:\/\d{8}\/|$)/i.exec(headers.authorization ?? "")?.[1] ?? "");
}

function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof URIError) return invalid("The model name in the path is not properly percent-encoded.");
  if (error instanceof RangeError) return invalid("The request is nested too deeply.");
  return new Refusal(500, `The simulator failed: ${error}`);
}

function refuse(outgoing: ServerResponse, refusal: Refusal, wire: Wire, { upstream }: Rules): void {
  const { body, headers } = wire.error(refusal);
  const metadata = { raw: writeJson(body), provider_name: upstream };
  const routed = { error: { message: "Provider returned error", code: refusal.status, metadata } };
  sendJson(outgoing, refusal.status, upstream ? routed : body, { ...headers, ...refusal.particulars.headers });
}

function sendJson(outgoing: ServerResponse, status: number, body: unknown, headers = {}): void {
  const text = writeJson(body);
  outgoing.writeHead(status, { "content-type": "application/json", ...headers }).end(text);
}
