import type { IncomingMessage, ServerResponse } from "node:http";
import type { Instance } from "./exchange.ts";
import { newId } from "./ids.ts";
import { Refusal } from "./refusal.ts";
import { keyOf, type Received, respond } from "./respond.ts";
import type { Setup } from "./settings.ts";

const maxBodyMiB = 16;

/** Answers one HTTP request. `target` is its URL below the address that serves it. */
export async function serve(
  incoming: IncomingMessage,
  target: string,
  outgoing: ServerResponse,
  setup: Setup,
  instance: Instance,
): Promise<void> {
  const [path = "", search] = target.split(/\?(.*)/s);
  const { method = "GET", headers } = incoming;
  const query = new URLSearchParams(search);
  const routed = await setup.route?.({ method, path, query });
  if (routed !== undefined) {
    outgoing.writeHead(200, { "content-type": "text/plain; charset=utf-8" }).end(routed);
    return;
  }

  const received: Received = { method, path, query, headers, readText: () => readText(incoming) };
  const { observed, answer, requestIdHeader } = await respond(received, setup, instance);
  const sent = { status: answer.status, body: answer.body, events: answer.events };
  setup.observe?.({ ...observed, sent }, { key: keyOf(received), headers, query });
  outgoing.writeHead(answer.status, { [requestIdHeader]: `req_${newId()}`, ...answer.headers });
  for (const chunk of answer.chunks) outgoing.write(chunk);
  outgoing.end();
}

async function readText(incoming: IncomingMessage): Promise<string> {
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
  return new TextDecoder().decode(Buffer.concat(chunks));
}
