// Plays the vendor's side of one scenario, and keeps what was said.

import { EventEmitter } from "node:events";
import {
  type Behaviour,
  claudeThinks,
  every,
  type Observed,
  only,
  type Request,
  type Settings,
  type Turn,
} from "../simulator/index.ts";
import { Lookup, lookupTool, uniqueWord } from "./lookup.ts";
import type { ClientScenario, ScriptedReply } from "./scenarios.ts";

/** One request of the tool loop, with its answer. */
export interface Round extends Observed {
  dialect: string;
  /** The round whose reply it carries on from. An opening has none. */
  after?: Round;
  /** One for each call in the reply. */
  lookups: Lookup[];
}

/** The rounds that led to this one, oldest first. */
export const roundsBefore = ({ after }: Round): Round[] => (after ? [...roundsBefore(after), after] : []);

const isAnswered = ({ after, reply, lookups }: Round) => Boolean(after && reply && lookups.length === 0);

const offersTool = ({ request }: Round) => !request || Boolean(lookupTool(request));
const openingOf = (round: Round) => roundsBefore(round)[0] ?? round;

/** A request without the tool that only quotes the loop, as for a title, is no part of it. */
function isPartOfLoop({ request, after }: Round): boolean {
  if (request && lookupTool(request)) return true;
  return Boolean(after) && (!request || every("result", request.messages).length > 0);
}

/** Emits `request` for each request that it is sent, and `end` when the tool loop is answered or refused. */
export class Stage extends EventEmitter {
  /** Every request for a reply, side conversations included. */
  readonly requests: Observed[] = [];
  /** Requests that reached no model, such as one for a path that the vendor lacks. */
  readonly strays: Observed[] = [];
  /** A client that retries or starts again gets fresh keys, so these form a tree. */
  readonly rounds: Round[] = [];
  /** What carried the conversation on after its answer. */
  readonly laterTurns: Round[] = [];
  readonly scenario: ClientScenario;
  readonly #lookups = new Map<string, Lookup>();

  constructor(scenario: ClientScenario) {
    super();
    this.scenario = scenario;
  }

  get settings(): Settings {
    return {
      profile: this.scenario.profile,
      script: (request, behaviour) => this.#reply(request, behaviour),
      observe: (observed) => this.#record(observed),
      route: ({ path, query }) =>
        path.endsWith("/lookup") ? (this.#lookups.get(query.get("key") ?? "")?.fetch() ?? "No such key.") : undefined,
    };
  }

  get isAnswered(): boolean {
    return this.rounds.some(isAnswered);
  }

  /** A title or summary may be asked for in mid-loop, with the history and without the tool. */
  get replays(): Round[] {
    const hasRival = ({ after }: Round) => this.rounds.some((other) => other.after === after && offersTool(other));
    return this.rounds.filter((round) => round.after && (offersTool(round) || !hasRival(round)));
  }

  /** Whether the conversation that a round belongs to has had its answer. */
  #isOver(round: Round | undefined): boolean {
    const answers = this.rounds.filter((each) => isAnswered(each) && offersTool(each));
    return answers.some((answer) => round && openingOf(answer) === openingOf(round));
  }

  /** The newest round that a request has any trace of. */
  #continued(request: Request | undefined, text = ""): Round | undefined {
    const said = JSON.stringify(request?.messages ?? []) + text;
    const traces = ({ lookups, reply }: Round) => [
      ...lookups.flatMap(({ key, value }) => [key, value]),
      ...only("call", reply).flatMap(({ id }) => id ?? []),
    ];
    return this.rounds.findLast((round) => traces(round).some((trace) => said.includes(trace)));
  }

  #reply(request: Request, behaviour: Behaviour): Turn {
    const tool = lookupTool(request);
    const after = this.#continued(request);
    const step = this.scenario.steps[after ? roundsBefore(after).length + 1 : 0];
    if (!tool || !step || this.#isOver(after)) return { text: request.json ? "{}" : "The lookups are done." };

    const last = new Lookup();
    const isParallel = step.calls === 2 && request.parallel;
    const lookups = isParallel ? [new Lookup(this.scenario.slowFirst ? last : undefined), last] : [last];
    for (const lookup of lookups) this.#lookups.set(lookup.key, lookup);
    return {
      reasoning: reasoningOf(step, request, behaviour),
      text: step.text,
      calls: lookups.map(({ key }) => ({ name: tool.name, namespace: tool.namespace, args: JSON.stringify({ key }) })),
      withoutIds: this.scenario.withoutIds,
    };
  }

  #record(observed: Observed): void {
    const { dialect, request, text, reply, refusal } = observed;
    if (!dialect) {
      if (refusal && this.strays.length === 0) this.strays.push(observed);
      return;
    }
    this.requests.push(observed);
    const lookups = only("call", reply).flatMap(({ args }) => this.#lookups.get(JSON.parse(args).key) ?? []);
    const round: Round = { ...observed, dialect, lookups, after: this.#continued(request, text) };
    this.emit("request");
    if (!isPartOfLoop(round)) return;
    (this.#isOver(round) ? this.laterTurns : this.rounds).push(round);
    if (round.after && (refusal || this.#isOver(round))) this.emit("end");
  }
}

/** Undefined leaves it to the simulator, which knows the forms that have no text. */
function reasoningOf(step: ScriptedReply, request: Request, { signing, reasonsOpenly }: Behaviour): Turn["reasoning"] {
  const readable = () => ({ text: `I need to call lookup first.\nNote ${uniqueWord("plan")}: report what it gives.` });
  if (reasonsOpenly) return [readable()];
  if (signing?.vendor !== "anthropic" || !claudeThinks(request)) return undefined;
  return step.reasoning.map((form) => (form === "readable" ? readable() : { text: "", redacted: form === "redacted" }));
}
