// Joins each request that reaches the upstream to the one of canary's that caused it. A gateway need not pass on any
// header, and a marker in the text would change what is tested. So they are joined by the opening prompt, and two
// requests that could be taken for each other are never under way together.

import type { Observed } from "../simulator/index.ts";
import type { Addressed } from "../transport/upstream.ts";
import { stringsIn } from "./fields.ts";

export interface Arrival extends Observed {
  /** The same number for requests with the same key and host name. */
  caller: number;
}

/** What reached the upstream while one request was under way. */
export interface Seen {
  arrivals: Arrival[];
  /** Those that belong to no request, such as a health check or one with a wrong path. */
  strays: Arrival[];
}

interface Flight extends Seen {
  prompt: string;
  /** All the text that it sends. */
  words: string;
  done: Promise<unknown>;
}

/** Enough to tell prompts apart, and short enough to survive a gateway that cuts long input. */
const promptLength = 300;
/** A gateway may rewrite a prompt, as when it masks names. It is still recognised by this share of its words. */
const leastShare = 0.6;

const wordsOf = (text: string): string => (text.match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
const allWords = (body: unknown): string => wordsOf(stringsIn(body).join(" "));

export class Junction {
  /** In order of arrival, whether waiting or under way. */
  readonly #queue = new Set<Flight>();
  readonly #underWay = new Set<Flight>();

  async join<Value>(request: Addressed, work: (seen: Seen) => Promise<Value>): Promise<Value> {
    const opening = request.conversation.messages.find(({ role }) => role === "user");
    const prompt = wordsOf(opening?.text ?? "").slice(0, promptLength);
    const words = allWords(JSON.parse(request.text));
    // A request that does not hold its prompt, such as one that continues a stored response, goes alone.
    const own = { words, prompt: words.includes(prompt) ? prompt : "" };
    const before = [...this.#queue].filter((other) => other.words.includes(own.prompt) || words.includes(other.prompt));
    const done = Promise.allSettled(before.map((other) => other.done)).then(async () => {
      this.#underWay.add(flight);
      try {
        return await work(flight);
      } finally {
        this.#underWay.delete(flight);
        this.#queue.delete(flight);
      }
    });
    const flight: Flight = { ...own, arrivals: [], strays: [], done };
    this.#queue.add(flight);
    return done;
  }

  arrive(arrival: Arrival): void {
    const owner = arrival.dialect ? this.#ownerOf(allWords(arrival.body ?? arrival.text)) : undefined;
    if (owner) owner.arrivals.push(arrival);
    else for (const flight of this.#underWay) flight.strays.push(arrival);
  }

  #ownerOf(words: string): Flight | undefined {
    const flights = [...this.#underWay];
    const exact = flights.find(({ prompt }) => words.includes(prompt));
    if (exact) return exact;
    const present = new Set(words.split(" "));
    const [best, next] = flights
      .map((flight) => {
        const wanted = flight.prompt.split(" ");
        return { flight, share: wanted.filter((word) => present.has(word)).length / wanted.length };
      })
      .sort((one, other) => other.share - one.share);
    return best && best.share >= leastShare && best.share !== next?.share ? best.flight : undefined;
  }
}
