// Compares a reply as the upstream gave it with the same reply as canary read it.

import { isDeepStrictEqual } from "node:util";
import type { Call } from "../conversation/conversation.ts";
import type { Reply } from "../conversation/exchange.ts";
import type { Difference } from "../conversation/relay.ts";
import { isObject, parseJson } from "../json.ts";
import * as upstream from "../simulator/index.ts";
import { nothing, shown } from "./fields.ts";
import { callText, holds, isSameCall, type Sides, theirCallText } from "./request-differences.ts";

const endings = { end: "an ordinary end", calls: "an end with calls", length: "an end at the token cap" };

export function replyDifferences({ dialect, sent, received, arrival }: Sides, ours: Reply): Difference[] {
  const { reply: theirs } = arrival;
  if (!theirs) return [];
  const differences: Difference[] = [];
  const due =
    theirs.stop === "calls" && !dialect.features.includes("tool-stop-reason") ? ["calls", "end"] : [theirs.stop];
  if (!due.includes(ours.stop)) {
    const came = ours.stopReason ? shown(ours.stopReason) : nothing;
    differences.push({
      subject: "stop-reason",
      field: "the reply's stop reason",
      sent: endings[theirs.stop],
      received: came,
    });
  }
  // Half a call may fairly be withheld.
  if (theirs.stop === "length") return differences;

  const text = upstream.textOf(theirs);
  if (!holds(ours.turn.text, text)) {
    const came = ours.turn.text ? shown(ours.turn.text) : nothing;
    differences.push({ subject: "reply-text", field: "the reply's text", sent: shown(text), received: came });
  }
  // A gateway may offer a tool of its own, as a way to get JSON, and may enforce an option by withholding calls.
  if (received.tools.length > (sent.tools?.length ?? 0) || sent.toolChoice === "none") return differences;
  const calls = upstream.only("call", theirs).slice(0, sent.parallelCalls === false ? 1 : undefined);
  return [...differences, ...calls.flatMap((call, at) => callDifferences(call, at, ours.turn.calls))];
}

function callDifferences(given: upstream.Call, at: number, delivered: Call[]): Difference[] {
  const args = parseJson(given.args);
  const isIntact = (call: Call) =>
    call.freeform ? isSameCall(call, given) : isDeepStrictEqual(call.arguments ?? {}, args);
  if (delivered.some(isIntact)) return [];
  const field = `the reply's call ${at + 1}`;
  const call = delivered[at];
  const subject = call && isSameCall(call, given) ? "reply-integers" : "reply-calls";
  const changed = Object.entries(isObject(args) ? args : {}).find(
    ([name, value]) => call?.arguments?.[name] !== undefined && !isDeepStrictEqual(call.arguments[name], value),
  );
  if (!changed) return [{ subject, field, sent: theirCallText(given), received: call ? callText(call) : nothing }];
  const [name, value] = changed;
  return [{ subject, field: `${name} in ${field}`, sent: shown(value), received: shown(call?.arguments?.[name]) }];
}
