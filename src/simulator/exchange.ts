import type { Request } from "./conversation.ts";
import { type Behaviour, isOpenReasoner } from "./families.ts";
import type { Profile } from "./profiles.ts";
import type { Random } from "./random.ts";
import type { Wire } from "./wire/wire.ts";

/** How the stages behave for one request. The defaults conform; a fault may change them. */
export interface Rules {
  /** Whether call ids must be distinct and well formed. */
  strictIds: boolean;
  /** Whether the model uses the ids that it is shown. */
  readsIds: boolean;
  /** Which steps must come back signed. */
  demand: "as-vendor" | "never" | "current-turn" | "every-turn";
  verify: "mac" | "accept-all" | "refuse-all";
  acceptsDummy: boolean;
  /** What signatures are bound to: they verify only where this list is the same. */
  scope: string[];
  /** The name under which a router reports this request's upstream. */
  upstream?: string;
  /** Chat's `content` beside calls, in place of the vendor's. */
  noContent?: "";
  streamIndex: "own" | "shared" | "none";
  streamArguments: "once" | "never" | "twice";
  streamEnd: "whole" | "no-reason" | "cut";
}

export function conforming(): Rules {
  return {
    strictIds: true,
    readsIds: true,
    demand: "as-vendor",
    verify: "mac",
    acceptsDummy: true,
    scope: [],
    streamIndex: "own",
    streamArguments: "once",
    streamEnd: "whole",
  };
}

/** What the requests to one running simulator share. */
export interface Instance {
  id: string;
  random: Random;
}

/** One request on its way through the stages. */
export interface Exchange {
  request: Request;
  wire: Wire;
  profile: Profile;
  behaviour: Behaviour;
  key: string;
  rules: Rules;
  instance: Instance;
}

export function behaviourOf(request: Pick<Request, "model" | "thinking">, wire: Wire, profile: Profile): Behaviour {
  const signing = wire.signing(request.model, profile);
  return {
    signing,
    reasonsOpenly: !signing && (profile.reasonsOpenly?.(request) ?? isOpenReasoner(request.model)),
    issuesCallIds: wire.issuesCallIds?.(request.model) ?? true,
  };
}

/** State that lasts as long as one simulator, made on first use. */
export function perInstance<State>(create: () => State): (exchange: Exchange) => State {
  const states = new WeakMap<Instance, State>();
  return ({ instance }) => {
    const state = states.get(instance) ?? create();
    states.set(instance, state);
    return state;
  };
}
