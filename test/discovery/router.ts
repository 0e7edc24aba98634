import { simulate } from "../support/probing.ts";
import { forward, reply, serve } from "../support/servers.ts";

export const model = "acme/open-model";

/**
 * A router in OpenRouter's form. Each host is a simulator, with its `faults`. `before` may answer a pinned request
 * itself and return true, or return the tag of another host to serve it.
 */
export async function startRouter(hosts, before?) {
  const urls = await Promise.all(hosts.map(({ faults = [] }) => simulate(...faults)));
  const state = { isListing: true };
  const served = await serve(async (sent, response) => {
    if (sent.url.includes("/models") && !state.isListing) return reply(response, 403, { error: "Not now" });
    if (sent.url === "/v1/models") return reply(response, 200, { data: [{ id: model }] });
    if (sent.url === `/v1/models/${model}/endpoints`) {
      const endpoints = hosts.map(({ tag, name, quantization, tools = true }) => {
        return { tag, provider_name: name, quantization, supported_parameters: tools ? ["tools"] : ["temperature"] };
      });
      return reply(response, 200, { data: { endpoints } });
    }
    const { provider: pin, ...body } = sent.body;
    const instead = before?.(pin.only[0], response);
    if (instead === true) return;
    const names = (slugs, tag) => slugs?.some((slug) => tag === slug || tag.startsWith(`${slug}/`));
    const at = hosts.findIndex(
      ({ tag, quantization }) =>
        names(instead ? [instead] : pin.only, tag) &&
        !names(pin.ignore, tag) &&
        (pin.quantizations?.includes(quantization) ?? true),
    );
    const { status, bytes } = await forward({ url: sent.url, text: JSON.stringify(body) }, urls[at]);
    reply(response, status, { ...JSON.parse(String(bytes)), provider: hosts[at].name });
  });
  return { ...served, state, pins: () => served.seen.flatMap(({ body }) => body.provider?.only ?? []) };
}
