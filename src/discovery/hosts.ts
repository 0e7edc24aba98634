// The hosts behind a router, in OpenRouter's form: https://openrouter.ai/docs/guides/routing/provider-selection

import { type Host, isCalled } from "../config/host.ts";
import { type Json, object, objects, string } from "../json.ts";
import { matcher } from "../pattern.ts";
import { uniqueBy } from "../results/order.ts";
import { type Listed, lookUp } from "./lookup.ts";

export interface Offer {
  host: Host;
  takesTools: boolean;
}

/** The hosts that serve a model. Throws `Failure`. */
export function listHosts(listed: Listed, model: string): Promise<Offer[]> {
  const path = `/models/${model.replace(/[^/:]+/g, encodeURIComponent)}/endpoints`;
  const ifAbsent = "Check the model's id, and that the endpoint is a router such as OpenRouter.";
  return lookUp(listed, { path, what: "The model's hosts", ifAbsent }, readOffers);
}

function readOffers(body: Json): Offer[] | undefined {
  const { endpoints } = object(object(body).data);
  if (!Array.isArray(endpoints)) return undefined;
  const rows = objects(endpoints).flatMap(({ tag, provider_name, quantization, supported_parameters: parameters }) => {
    const slug = string(tag) || string(provider_name);
    const takesTools = !Array.isArray(parameters) || parameters.includes("tools");
    return slug ? { slug, name: string(provider_name) || slug, quantization: string(quantization), takesTools } : [];
  });
  const offers = rows.map(({ slug, name, quantization, takesTools }): Offer => {
    const isShared = quantization && rows.some((other) => other.slug === slug && other.quantization !== quantization);
    // `deepinfra` would also allow `deepinfra/turbo`.
    const variants = rows.map((other) => other.slug).filter((other) => other.startsWith(`${slug}/`));
    const routing = {
      only: [slug],
      ignore: variants.length > 0 ? variants.sort() : undefined,
      quantizations: isShared ? [quantization] : undefined,
      order: null,
      allow_fallbacks: false,
    };
    return { host: { id: isShared ? `${slug}/${quantization}` : slug, name, pin: { provider: routing } }, takesTools };
  });
  // Of two that cannot be told apart, the router picks the one that takes tools.
  return uniqueBy(
    offers.toSorted((one, other) => +one.takesTools - +other.takesTools),
    ({ host }) => host.id,
  );
}

/** The offers that a name in `hosts` stands for: all, one by its id, those of a company, or those that fit a pattern. */
export function offersNamed(name: string, offers: Offer[]): Offer[] {
  if (name.toLowerCase() === "all") return offers;
  const fits = matcher(name);
  const byId = offers.filter(({ host }) => fits(host.id));
  return byId.length > 0 ? byId : offers.filter(({ host }) => isCalled(host, name));
}
