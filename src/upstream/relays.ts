import type { Edit } from "../conversation/edits.ts";
import type { Hop, Relay } from "../conversation/relay.ts";
import { dialects } from "../dialects/index.ts";
import { prepare } from "../dialects/prepare.ts";
import { answerText, type Reply } from "../simulator/index.ts";
import type { Attempt } from "../transport/sender.ts";
import type { Addressed } from "../transport/upstream.ts";
import type { Arrival } from "./junction.ts";
import { publicBody, publicPath } from "./keys.ts";
import { optionDifferences } from "./option-differences.ts";
import { isMistranslated, refusalDifferences } from "./refusals.ts";
import { replyDifferences } from "./reply-differences.ts";
import { contentDifferences } from "./request-differences.ts";
import { lostReasoning, retryDifferences } from "./signature-differences.ts";

const keepsSignatures = ({ kind }: Edit) => kind === "text";

/** Says what a gateway made of each request. */
export class Relays {
  /** The upstream's reply behind each turn, by the turn's wire form. */
  readonly #issued = new WeakMap<object, { reply: Reply; route: string }>();

  describe(request: Addressed, attempt: Attempt, arrivals: Arrival[]): Relay {
    const { provider, model, conversation, streamed, text } = request;
    // A gateway may also send a copy elsewhere, or ask another model about the request. The one that counts ended as the client's did.
    const arrival = arrivals.findLast(({ reply, refusal }) => (attempt.problem ? refusal : reply)) ?? arrivals.at(-1);
    const [first] = arrivals;
    if (!arrival || !first) return { hops: [], differences: [] };

    const route = routeOf(arrival);
    if (!attempt.problem && arrival.reply) this.#issued.set(attempt.reply.turn.wire, { reply: arrival.reply, route });
    const dialect = dialects[provider.dialect];
    const sentBody: unknown = JSON.parse(text);
    const refusal = arrival.refusal && {
      message: arrival.refusal.message,
      mistranslated: isMistranslated(sentBody, dialect.id, arrival),
    };
    const differences = retryDifferences(arrivals);
    if (arrival.request) {
      const sent = prepare(dialect, conversation, model, streamed);
      const sides = { dialect, sent, sentBody, received: arrival.request, arrival };
      differences.push(...contentDifferences(sides), ...optionDifferences(sides));
      if (arrivals.length === 1) differences.push(...lostReasoning(sides, this.#dueBack(request, route)));
      if (!attempt.problem) differences.push(...replyDifferences(sides, attempt.reply));
    }
    if (refusal?.mistranslated) differences.push(...refusalDifferences(sentBody, arrival));
    return { hops: arrivals.map(hopOf), route: routeOf(first), differences, refusal };
  }

  /** The steps of the current turn that this route signed. Signatures of earlier turns or other routes may be dropped. */
  #dueBack({ conversation: { messages } }: Addressed, route: string): Reply[] {
    return messages.slice(messages.findLastIndex(({ role }) => role === "user")).flatMap((message) => {
      const issued =
        message.role === "assistant" && message.edits.every(keepsSignatures) && this.#issued.get(message.wire);
      return issued && issued.route === route ? [issued.reply] : [];
    });
  }
}

function routeOf({ dialect, path, request, body, caller }: Arrival): string {
  const unstreamed = path.replace(/:\w*generateContent$|-stream$/i, "");
  return JSON.stringify([
    dialect,
    unstreamed,
    (body as { model?: unknown } | undefined)?.model ?? request?.model,
    caller,
  ]);
}

function hopOf(arrival: Arrival): Hop {
  const { path, request, text, sent } = arrival;
  return {
    path: publicPath(path, request?.model),
    request: publicBody(text),
    status: sent.status,
    reply: answerText(arrival),
  };
}
