// Finds, in a request, what became of one earlier reply.

import { type DialectId, dialects } from "../dialects/index.ts";
import type { RequestReader } from "../dialects/outline.ts";
import { type Call, type Message, only, type Part, type Request, type Result } from "../simulator/index.ts";
import type { Lookup } from "./lookup.ts";
import type { Round } from "./stage.ts";

export interface ReplayedCall {
  sent: Call;
  lookup: Lookup;
  /** The first copy of it in the request, and how many there are. */
  back?: Call;
  copies: number;
  result?: Result;
}

export class Replay {
  readonly source: Round;
  readonly request: Request;
  readonly reader: RequestReader;
  readonly calls: ReplayedCall[] = [];
  /** All that the request says that the model said. */
  readonly modelParts: Part[];
  /** The part of that which stands with this reply's calls. */
  readonly stepParts: Part[];
  readonly #messages = new Map<Part, Message>();
  readonly #parts: Part[];

  constructor(source: Round, request: Request, dialect: string) {
    this.source = source;
    this.request = request;
    this.reader = dialects[dialect as DialectId].requests;
    for (const message of request.messages) for (const part of message.parts) this.#messages.set(part, message);
    this.#parts = [...this.#messages.keys()];
    this.modelParts = this.#parts.filter((part) => this.#isModels(part));

    const replayed = only("call", { parts: this.#parts });
    for (const [at, sent] of only("call", source.reply).entries()) {
      const lookup = source.lookups[at] as Lookup;
      const free = replayed.filter((call) => !this.calls.some(({ back }) => back === call));
      const byKey = free.filter(({ args }) => args.includes(lookup.key));
      const [back] = byKey.length > 0 ? byKey : free.filter(({ id }) => id && id === sent.id);
      this.calls.push({ sent, lookup, back, copies: byKey.length, result: back && this.#resultOf(back) });
    }
    const runs = this.calls.flatMap(({ back }) => (back ? this.#runAround(back) : []));
    this.stepParts = this.modelParts.filter((part) => runs.includes(part));
  }

  position(part: Part): number {
    return this.#parts.indexOf(part);
  }

  /** Where the message that holds a part starts. By default that of the step. */
  pathOf(part: Part | undefined = this.stepParts[0]): string {
    const message = part && this.#messages.get(part);
    const { historyField } = this.reader;
    return message && !message.stored ? `${historyField}[${message.index}]` : historyField;
  }

  #isModels(part: Part): boolean {
    return this.#messages.get(part)?.role === "assistant";
  }

  /** The neighbours of a part that come from the same side. */
  #runAround(part: Part): Part[] {
    const at = this.position(part);
    const isOthers = (other: Part) => this.#isModels(other) !== this.#isModels(part);
    const start = this.#parts.findLastIndex((other, index) => index < at && isOthers(other)) + 1;
    const end = this.#parts.findIndex((other, index) => index > at && isOthers(other));
    return this.#parts.slice(start, end < 0 ? undefined : end);
  }

  /** As a vendor pairs them: by id where that tells the calls apart, and else by position. */
  #resultOf(call: Call): Result | undefined {
    const siblings = only("call", { parts: this.#runAround(call) });
    const later = only("result", { parts: this.#parts.slice(this.position(call)) });
    if (this.pairsById(call)) return later.find(({ id }) => id === call.id);
    return later[0] && only("result", { parts: this.#runAround(later[0]) })[siblings.indexOf(call)];
  }

  pairsById(call: Call): boolean {
    const namesakes = only("call", { parts: this.#runAround(call) }).filter(({ id }) => id === call.id);
    return Boolean(call.id) && namesakes.length === 1 && only("result", { parts: this.#parts }).some(({ id }) => id);
  }
}
