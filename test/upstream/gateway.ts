import { freePort } from "../support/launch.ts";
import { reply, serve } from "../support/servers.ts";

/**
 * A gateway before the port where canary will serve its upstream. `relay(body, forward)` returns the reply;
 * `forward(body, { origin, prefix, query, headers })` sends a body on, with no header of the client's.
 */
export async function startGateway(relay = (body, forward) => forward(body)) {
  const port = await freePort();
  const { baseUrl, seen } = await serve(async ({ url, body }, response) => {
    const forward = (sent, { origin = `http://127.0.0.1:${port}`, prefix = "", query = "", headers } = {}) =>
      fetch(origin + prefix + url + query, { method: "POST", headers, body: JSON.stringify(sent) });
    const answer = await relay(body, forward);
    reply(response, answer.status, new Uint8Array(await answer.arrayBuffer()));
  });
  return { baseUrl, port, received: seen };
}
