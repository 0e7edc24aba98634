// Whether a reply's calls came back, each with its own result, and in what order.

import { isDeepStrictEqual } from "node:util";
import { parseJson } from "../json.ts";
import type { Call, Result } from "../simulator/index.ts";
import type { ReplayDifference } from "./fault.ts";
import type { Replay, ReplayedCall } from "./replay.ts";

const callText = ({ name, args, id }: Call) => `${name}(${args})${id ? ` with id ${id}` : ""}`;
const holds = (result: Result | undefined, value: string) => result?.texts.join("").includes(value) ?? false;

export function* compareCalls(replay: Replay): Generator<ReplayDifference> {
  const swap = orderOf(replay);
  if (swap) yield swap;
  for (const call of replay.calls) {
    const difference = callDifference(call, replay);
    if (difference) yield difference;
    const wrong = swap?.outcome !== "swapped" && resultDifference(call, replay);
    if (wrong) yield wrong;
  }
}

function callDifference({ sent, back, copies }: ReplayedCall, replay: Replay): ReplayDifference | undefined {
  const changed = (summary: string, effect: string, defect?: ReplayDifference["defect"]): ReplayDifference => ({
    probe: "client-calls",
    outcome: "tolerated",
    ...{ summary, effect, defect },
    path: replay.pathOf(back),
    sent: callText(sent),
    returned: back ? `${callText(back)}${copies > 1 ? `, ${copies} times` : ""}` : "no such call",
    inTurn: true,
  });
  const misled = "the model sees a call that it did not make";
  if (!back) return changed("A call did not come back.", "the model does not know that it made the call");
  if (copies > 1) return changed("A call came back more than once.", misled);
  if (!isDeepStrictEqual(parseJson(back.args), parseJson(sent.args)))
    return changed("A call came back with other arguments.", misled, "client-arguments");
  if (back.name !== sent.name) return changed("A call came back under another name.", misled);
  // Some of Gemini's routes refuse even the ids that they issued, so leaving them out is no loss.
  if (!sent.id || back.id === sent.id || (!back.id && replay.reader.traits.callIds === "optional")) return undefined;
  const summary = back.id ? "A call came back under another id." : "A call came back without its id.";
  // Leaving ids out or renaming them is a choice that is made for streamed and unstreamed replies alike.
  return { ...changed(summary, "the model is shown other ids than it issued", "client-call-ids"), inTurn: false };
}

function resultDifference({ back, result, lookup }: ReplayedCall, replay: Replay): ReplayDifference | undefined {
  if (!back || holds(result, lookup.value)) return undefined;
  const isAnothers = replay.calls.some((other) => holds(result, other.lookup.value));
  // A tool that the client did not run has no result to lose.
  if (!isAnothers && !lookup.fetched) return undefined;
  return {
    probe: "client-calls",
    outcome: isAnothers ? "wrong-result" : "tolerated",
    summary: isAnothers ? "A call was given another call's result." : "What the tool returned did not come back.",
    path: replay.pathOf(result ?? back),
    sent: `${lookup.value} as the result for ${lookup.key}`,
    returned: result ? JSON.stringify(result.texts.join("")) : "no result",
    effect: isAnothers ? "the model takes one call's data for another's" : "the model goes on without the data",
  };
}

/** Results are told apart by their values. A client that turns the calls round as well has kept them in step. */
function orderOf(replay: Replay): ReplayDifference | undefined {
  const results = replay.calls.flatMap(({ result }) => result ?? []);
  const [first, second] = replay.calls
    .flatMap(({ sent, back, lookup }) => {
      const own = results.find((result) => holds(result, lookup.value));
      return back && own ? [{ sent, back, own, lookup }] : [];
    })
    .sort((a, b) => replay.position(a.back) - replay.position(b.back));
  if (!first || !second || replay.position(first.own) <= replay.position(second.own)) return undefined;
  const byId = replay.pairsById(first.back);
  // Values under each other's ids are wrong in any order.
  if (byId && first.own.id !== first.back.id) return undefined;
  const isSwapped = !byId || !first.sent.id;
  return {
    probe: "client-order",
    outcome: isSwapped ? "swapped" : "completion-order",
    summary: `The second call's result came ahead of the first's${isSwapped ? ", where calls have no ids" : ""}.`,
    path: replay.pathOf(second.own),
    sent: `calls for ${first.lookup.key}, then ${second.lookup.key}`,
    returned: `results for ${second.lookup.key}, then ${first.lookup.key}`,
    effect: isSwapped
      ? "pairs results by position, so the model takes each call's data for the other's"
      : "a server that pairs results by position swaps them",
  };
}
