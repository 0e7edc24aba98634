import type { Provider } from "../config/provider.ts";
import type { Conversation } from "../conversation/conversation.ts";
import type { Exchange } from "../conversation/exchange.ts";
import { type Case, isStreamed, NoVerdict, type Target } from "../experiment/probe.ts";
import { checkConversation } from "../experiment/probe-mistakes.ts";
import type { CaseScope } from "../transport/confirm.ts";
import { Endpoint } from "../transport/endpoint.ts";
import { Failure } from "../transport/failure.ts";
import type { Network } from "../transport/network.ts";

/** What all the sessions behind one target's verdicts have in common. */
export interface Setting {
  network: Network;
  providers: Map<string, Provider>;
  trials: number;
  /** The cases whose work others may build on. A repeat has none, since it must stand on its own trials. */
  planned: Case[];
  stream: boolean;
  /** How many more requests these verdicts may cost. */
  budget: { left: number };
  /** Requests under way. A probe that ends in an error leaves its others running. */
  pending: Set<Promise<unknown>>;
}

/** How one case sends its requests, and what became of them. */
interface View extends CaseScope {
  streamed: boolean;
  /** The exchanges that its verdict rests on. */
  log: Set<Exchange>;
  failures: Failure[];
}

export const newView = (streamed: boolean): View => ({ streamed, log: new Set(), failures: [], met: new Set() });

/** The probes' dealings with one endpoint: what they share and what they received. */
export class Session {
  readonly #received: Exchange[] = [];
  readonly #shared = new Map<string, { value: Promise<unknown>; log: Set<Exchange> }>();
  readonly #partners = new Map<Endpoint, Session>();

  constructor(
    readonly endpoint: Endpoint,
    private readonly setting: Setting,
  ) {}

  target(view: View): Target {
    const { endpoint, setting } = this;
    const { provider, model } = endpoint;
    return {
      provider: provider.name,
      model,
      streamed: view.streamed,
      concurrency: provider.concurrency,
      wantsCallOrder: provider.wantsCallOrder,
      omissions: provider.omissions,
      trials: setting.trials,
      exact: setting.network.upstream !== undefined,
      supports: (feature) => endpoint.dialect.features.includes(feature),
      send: (conversation) => {
        const exchange = this.#send(conversation, view);
        // A probe that awaits its requests one by one abandons the rest at the first failure.
        exchange.catch(() => {});
        return exchange;
      },
      shared: (key, work) => noting(this.#share(`${view.streamed} ${key}`, work, view), view),
      inMode: (streamed) => this.target({ ...view, streamed }),
      alsoRuns: (id) =>
        setting.planned.some(
          (each) => each.probe.id === id && !each.variant && isStreamed(each, setting.stream) === view.streamed,
        ),
      alone: (work) => this.#reserve(1, work, view),
      together: (count, work) =>
        endpoint.lane.isRateLimited ? this.#reserve(count, work, view) : work(this.target(view)),
      received: () => this.#received.filter(({ streamed }) => streamed === view.streamed),
      others: {
        models: () => this.#otherModels(view),
        key: () => (provider.apiKeyEnv.length > 1 ? this.#partner(provider, model, 1, view) : undefined),
        routes: () =>
          provider.failoverTo
            .flatMap((name) => setting.providers.get(name) ?? [])
            .filter((route) => route.dialect === provider.dialect)
            .map((route) => () => route.models.map((each) => this.#partner(route, each, 0, view))),
      },
    };
  }

  async #send(conversation: Conversation, view: View): Promise<Exchange> {
    const { endpoint, setting } = this;
    checkConversation(conversation);
    if (setting.budget.left-- <= 0) throw new NoVerdict("not-run", "Not run: this target's requests were used up.");
    const sending = endpoint.send(conversation, view.streamed, view);
    setting.pending.add(sending);
    const exchange = await noting(sending, view).finally(() => setting.pending.delete(sending));
    this.#received.push(exchange);
    view.log.add(exchange);
    return exchange;
  }

  /** In a session of its own, since shared work may be waiting for the very reservation that this holds. */
  #reserve<Value>(atOnce: number, work: (target: Target) => Promise<Value>, view: View): Promise<Value> {
    const session = new Session(this.endpoint, this.setting);
    const start = (reservation: CaseScope["reservation"]) => work(session.target({ ...view, reservation }));
    return view.reservation ? start(view.reservation) : this.endpoint.lane.reserve(atOnce, start);
  }

  async #share<Value>(key: string, work: (target: Target) => Promise<Value>, view: View): Promise<Value> {
    let shared = this.#shared.get(key);
    if (!shared) {
      const log = new Set<Exchange>();
      shared = { value: work(this.target({ ...view, log })), log };
      this.#shared.set(key, shared);
    }
    try {
      return (await shared.value) as Value;
    } catch (error) {
      // An outage may pass, so it is not handed on to probes that ask later.
      if (error instanceof Failure && this.#shared.get(key) === shared) this.#shared.delete(key);
      throw error;
    } finally {
      for (const exchange of shared.log) view.log.add(exchange);
    }
  }

  *#otherModels(view: View): Iterable<Target> {
    const { provider, model } = this.endpoint;
    const { models } = provider;
    const own = models.indexOf(model);
    // The nearest few will do, and a long list must not make each target's work long.
    for (let step = 1; step < Math.min(models.length, 30); step++) {
      yield this.#partner(provider, models[(own + step) % models.length] ?? model, 0, view);
    }
  }

  #partner(provider: Provider, model: string, keyIndex: number, view: View): Target {
    const endpoint = this.setting.network.endpoint(provider, model, keyIndex);
    if (!(endpoint instanceof Endpoint)) throw new NoVerdict("no-key", `Set ${endpoint.missing} to run this probe.`);
    const session = this.#partners.get(endpoint) ?? new Session(endpoint, this.setting);
    this.#partners.set(endpoint, session);
    return session.target({ ...view, met: new Set() });
  }
}

async function noting<Value>(work: Promise<Value>, { failures }: View): Promise<Value> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Failure) failures.push(error);
    throw error;
  }
}
