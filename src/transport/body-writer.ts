import type { Provider } from "../config/provider.ts";
import { type AdaptationId, adaptations } from "../dialects/adaptations.ts";
import type { Dialect, Request } from "../dialects/dialect.ts";
import type { Problem } from "../dialects/errors.ts";
import { type JsonObject, merge, omit } from "../json.ts";

export interface Encoded {
  body: JsonObject;
  applied: AdaptationId[];
  /** The optional parameters in it that canary chose, and not the probe or the user. */
  defaults: string[];
}

/** Writes one endpoint's request bodies, and learns which optional parameters it refuses. */
export class BodyWriter {
  readonly #adapted: Set<AdaptationId>;
  readonly #leftOut = new Set<string>();
  /** Optional parameters that the endpoint has accepted, or that it was no use to leave out. */
  readonly #cleared = new Set<string>();

  constructor(
    private readonly dialect: Dialect,
    private readonly provider: Provider,
  ) {
    this.#adapted = new Set(provider.adaptations);
  }

  get notes(): string[] {
    const learnt = [...this.#adapted].filter((id) => !this.provider.adaptations.includes(id));
    return [...learnt.map((id) => adaptations[id].note), ...[...this.#leftOut].map((field) => `left out ${field}`)];
  }

  write(request: Request, without: string[] = []): Encoded {
    const applied = [...this.#adapted];
    const adapt = (layer: JsonObject) => applied.reduce((body, id) => adaptations[id].apply(body), layer);
    const defaults = omit(adapt(this.dialect.defaults(request)), ...this.#leftOut, ...without);
    const isOptional = (field: string) =>
      defaults[field] !== undefined && !(field in this.provider.body) && !this.dialect.requiredFields?.includes(field);
    const insisting = request.insistOnOptions ? this.provider.insistOnOptions : {};
    const pin = this.provider.host?.pin ?? {};
    const layers = [defaults, adapt(this.provider.body), pin, insisting, adapt(this.dialect.encode(request))];
    const body = layers.filter((layer) => Object.keys(layer).length > 0).reduce(merge, {});
    return { body, applied, defaults: Object.keys(defaults).filter(isOptional) };
  }

  accepted({ defaults }: Encoded): void {
    for (const field of defaults) this.#cleared.add(field);
  }

  /**
   * For a refusal in unknown words: tries the request without the optional parameters that have never been accepted.
   * If that works they are put back one by one, so that only the refused ones stay out.
   */
  async searchDefaults(request: Request, isAccepted: (encoded: Encoded) => Promise<boolean>): Promise<void> {
    const suspects = this.write(request).defaults.filter((field) => !this.#cleared.has(field));
    let without = suspects;
    if (suspects.length > 0 && (await isAccepted(this.write(request, suspects)))) {
      for (const field of suspects) {
        const fewer = without.filter((other) => other !== field);
        if (await isAccepted(this.write(request, fewer))) without = fewer;
      }
      for (const field of without) this.#leftOut.add(field);
    }
    for (const field of suspects) this.#cleared.add(field);
  }

  /**
   * Whether the request would now be written differently. Once an endpoint has `answered`, its parameters are known
   * to be fine, and a refusal is about something else.
   */
  adaptTo({ kind, limit, message: said }: Problem, { body, applied }: Encoded, answered: boolean): boolean {
    if (limit !== "size" && !["refused", "context-length", "endpoint-unsupported"].includes(kind)) return false;
    // Some vendors count the token cap towards their limit on tokens per minute.
    const message = limit === "size" ? "max_tokens is too large" : said;
    const ids = (Object.keys(adaptations) as AdaptationId[]).filter((id) => !applied.includes(id));
    const id = ids.find((id) => (!answered || this.#adapted.has(id)) && adaptations[id].answers(message, body));
    if (id) this.#adapted.add(id);
    return id !== undefined;
  }
}
