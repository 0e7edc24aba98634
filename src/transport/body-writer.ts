import type { Provider } from "../config/provider.ts";
import { type AdaptationId, adaptations } from "../dialects/adaptations.ts";
import type { Dialect, Request } from "../dialects/dialect.ts";
import type { Problem } from "../dialects/errors.ts";
import { type JsonObject, merge } from "../json.ts";

export interface Encoded {
  body: JsonObject;
  applied: AdaptationId[];
}

/** Writes one endpoint's request bodies, and learns which optional parameters it refuses. */
export class BodyWriter {
  readonly #adapted: Set<AdaptationId>;

  constructor(
    private readonly dialect: Dialect,
    private readonly provider: Provider,
  ) {
    this.#adapted = new Set(provider.adaptations);
  }

  get notes(): string[] {
    return [...this.#adapted].filter((id) => !this.provider.adaptations.includes(id)).map((id) => adaptations[id].note);
  }

  write(request: Request): Encoded {
    const applied = [...this.#adapted];
    const layers = [this.dialect.defaults(request), this.provider.body, this.dialect.encode(request)];
    const adapt = (layer: JsonObject) => applied.reduce((body, id) => adaptations[id].apply(body), layer);
    return { body: layers.map(adapt).reduce(merge, {}), applied };
  }

  /**
   * Whether the request would now be written differently. Once an endpoint has `answered`, its parameters are known
   * to be fine, and a refusal is about something else.
   */
  adaptTo({ kind, message }: Problem, { body, applied }: Encoded, answered: boolean): boolean {
    if (!["refused", "context-length", "endpoint-unsupported"].includes(kind)) return false;
    const ids = (Object.keys(adaptations) as AdaptationId[]).filter((id) => !applied.includes(id));
    const id = ids.find((id) => (!answered || this.#adapted.has(id)) && adaptations[id].answers(message, body));
    if (id) this.#adapted.add(id);
    return id !== undefined;
  }
}
