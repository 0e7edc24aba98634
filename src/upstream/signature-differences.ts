// Signatures travel in a different field at every gateway, so they are followed from the upstream back to the upstream.

import type { Difference } from "../conversation/relay.ts";
import * as upstream from "../simulator/index.ts";
import { clip } from "../text.ts";
import { fieldWith, nothing, shown } from "./fields.ts";
import { holds, type Sides } from "./request-differences.ts";

const dummy = "the dummy signature";

const outputsOf = ({ messages }: upstream.Request) => messages.flatMap(({ parts }) => parts).filter(upstream.isOutput);
const isDummy = ({ signature }: upstream.Output) => upstream.isDummySignature(signature ?? "");
const bytesOf = ({ signature = "" }: upstream.Output) => Buffer.from(signature, "base64").toString("base64");

/** `issued` holds the upstream's own replies, for the turns that canary sent back as it got them. */
export function lostReasoning({ sentBody, received }: Sides, issued: upstream.Reply[]): Difference[] {
  const returned = outputsOf(received);
  // A vendor that stores its replies finds the reasoning by its id.
  const isBack = (part: upstream.Output) =>
    returned.some(
      (each) =>
        bytesOf(each) === bytesOf(part) || (received.store && each.type === "reasoning" && each.itemId === part.itemId),
    );
  const words = returned.flatMap((part) => (part.type === "call" ? [] : [part.text])).join("\n");
  return issued
    .flatMap(({ parts }) => parts)
    .flatMap((part): Difference[] => {
      const { signature } = part;
      if (signature && !isBack(part)) {
        const field = fieldWith(sentBody, signature) ?? "the turn's signature";
        const came = returned.some(isDummy) ? dummy : nothing;
        return [{ subject: "signature", field, sent: shown(clip(signature, 16)), received: came }];
      }
      // Reasoning that canary sent back is compared with the request's other texts.
      const isWithheld =
        !signature && part.type === "reasoning" && !holds(words, part.text) && !fieldWith(sentBody, part.text);
      return isWithheld
        ? [{ subject: "reasoning", field: "the turn's reasoning", sent: shown(part.text), received: nothing }]
        : [];
    });
}

/** What a request gave up in order to be accepted after a refusal. */
export function retryDifferences(arrivals: upstream.Observed[]): Difference[] {
  const last = arrivals.at(-1);
  const refused = arrivals.find(({ request, refusal }) => request && refusal);
  if (!last?.reply || !last.request || !refused?.request) return [];
  const [before, after] = [outputsOf(refused.request), outputsOf(last.request)];
  const isReasoning = (part: upstream.Output) => part.type === "reasoning" || (part.signature && !isDummy(part));
  const isDummied = after.filter(isDummy).length > before.filter(isDummy).length;
  const isThinking = ({ thinking }: upstream.Request) => thinking !== undefined && thinking.type !== "disabled";
  const stoppedThinking = before.length > 0 && isThinking(refused.request) && !isThinking(last.request);
  if (!isDummied && !stoppedThinking && after.filter(isReasoning).length >= before.filter(isReasoning).length)
    return [];
  const signature = before.findLast(isReasoning)?.signature;
  return [
    {
      subject: "retry",
      field: (signature && fieldWith(refused.body, signature)) || "the turn's reasoning",
      sent: `a request that drew HTTP ${refused.sent.status}`,
      received: `a second request ${isDummied ? `with ${dummy}` : "without the reasoning"}`,
    },
  ];
}
