import { parseJson, writeJson } from "../../src/json.ts";
import { probe, simulate } from "../support/probing.ts";
import { forward, reply, serve } from "../support/servers.ts";

/**
 * The simulator behind a proxy that acts like a vendor. `request` may change the body in place, or return an error
 * to send. `json` changes an unstreamed reply in place, and `stream` returns the new text of a streamed one.
 */
export async function vendor({ request, json, stream, faults = [] }) {
  const upstream = await simulate(...faults);
  const refused = [];
  const { baseUrl, seen } = await serve(async (sent, response) => {
    const body = parseJson(sent.text);
    const error = request?.(body);
    if (error) {
      refused.push(error);
      return reply(response, error.status ?? 400, { error: { message: error.message ?? error } }, error.headers);
    }
    const { status, bytes } = await forward({ url: sent.url, text: writeJson(body) }, upstream);
    if (status !== 200) return reply(response, status, bytes);
    if (body.stream || /stream/i.test(sent.url))
      return reply(response, 200, stream?.(String(bytes), sent.body) ?? bytes);
    const answer = parseJson(String(bytes));
    json?.(answer, sent.body);
    reply(response, 200, writeJson(answer));
  });
  const run = (entry, ...names) => probe({ baseUrl, ...entry }, { probe: names });
  return { run, first: async (...args) => (await run(...args)).results[0], seen, refused };
}

export const turnsIn = ({ messages }) => messages.filter(({ role }) => role === "assistant");
export const accusations = ["fail", "warn", "error"];
