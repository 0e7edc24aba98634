// The loopback servers that canary is measured against. None runs in the measured process.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { canary } from "./measure.js";

export async function withSimulator(args, work) {
  const child = spawn(process.execPath, [canary, "simulate", "--port", "0", ...args], { env: {} });
  const [line] = await once(child.stdout, "data");
  return work(`${/http\S+/.exec(String(line))[0]}/v1`).finally(() => child.kill());
}

/** `handle` gets each request's path and body, and the response. */
export async function withServer(handle, work) {
  const server = createServer(async (incoming, response) =>
    handle({ path: incoming.url, body: await text(incoming) }, response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return work(`http://127.0.0.1:${server.address().port}/v1`).finally(() => server.close());
}

/** Sends a request on, as a pass-through gateway does. `edit` may change the reply's text. */
export async function forward({ path, body }, response, upstream, edit = (text) => text) {
  const options = { method: "POST", headers: { "content-type": "application/json" } };
  const [reply] = await once(request(new URL(path, upstream), options).end(body), "response");
  const { "content-length": _length, ...headers } = reply.headers;
  const answer = edit(await text(reply));
  response.writeHead(reply.statusCode, headers).end(answer);
}

export function reply(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

export const freePort = () => withServer(undefined, async (baseUrl) => new URL(baseUrl).port);
