import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A loopback server for the length of one test. `handle` gets each request, with its body, and the response. */
export async function serve(handle) {
  const seen = [];
  const server = createServer(async (incoming, response) => {
    const text = String(await buffer(incoming).catch(() => ""));
    const sent = {
      url: incoming.url,
      headers: incoming.headers,
      text,
      body: JSON.parse(text || "{}"),
      at: performance.now(),
    };
    seen.push(sent);
    await handle(sent, response, seen.length);
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, baseUrl: `${origin}/v1`, seen, server };
}

export function reply(response, status, body, headers = {}) {
  response
    .writeHead(status, headers)
    .end(typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body));
}

/** Sends a request on to another loopback server, and returns its whole reply. */
export async function forward({ url, text }, upstream) {
  const [incoming] = await once(request(new URL(url, upstream), { method: "POST" }).end(text), "response");
  return { status: incoming.statusCode, bytes: await buffer(incoming) };
}

export async function relay(sent, response, upstream) {
  const { status, bytes } = await forward(sent, upstream);
  reply(response, status, bytes);
}
