// Tells why a scenario did not reach its answer, where no fault of the client's explains that.

import { presets } from "../config/presets.ts";
import { maskKeys } from "../secrets/key-like.ts";
import { clip, listed } from "../text.ts";
import type { Fault, ScenarioTrouble } from "./fault.ts";
import type { ClientEnding } from "./perform.ts";
import { roundsBefore, type Stage } from "./stage.ts";
import { type Vendor, vendors } from "./vendors.ts";

const shownOutput = 1200;

export function troubleOf(
  stage: Stage,
  ending: ClientEnding,
  faults: Fault[],
  vendor: Vendor,
): ScenarioTrouble | undefined {
  const [outcome, sentence] = diagnose(stage, ending, faults, vendor) ?? [];
  if (!outcome) return undefined;
  const output = maskKeys(withoutStack(ending.output ?? ""))
    .replace(/\s+/g, " ")
    .trim();
  const tail = output && ` Its output ends: ${output.length > shownOutput ? "…" : ""}${output.slice(-shownOutput)}`;
  return { outcome, summary: `In scenario ${stage.scenario.id}, ${sentence}${tail}` };
}

/** JavaScript prints its stack after the message, and reports have no use for where libraries are installed. */
const withoutStack = (output: string) =>
  output.replace(/^[ \t]+at .*$/gm, "").replace(/(?<![^\s"'(])[^\s"'(]*\/(?:node_modules|site-packages)\//g, "");

export const serves = (vendor: Vendor, dialect: string): boolean => dialect in presets[vendor].baseUrls;

function diagnose(
  stage: Stage,
  ending: ClientEnding,
  faults: Fault[],
  vendor: Vendor,
): [ScenarioTrouble["outcome"], string] | undefined {
  const { requests, rounds, strays, isAnswered } = stage;
  const { stopped, failure } = ending;
  if (stopped === "interrupted") return undefined;
  const ended =
    stopped === "silent" ? "was stopped after the time that --timeout allows" : (failure ?? "exited with code 0");

  if (requests.length === 0) {
    const stray = strays[0]
      ? ` It asked for ${clip(`${strays[0].method} ${strays[0].path}`, 200)}, which no vendor serves.`
      : "";
    const advice = failure?.startsWith("could not")
      ? "It is run with no shell."
      : "Point it at $CANARY_URL: it may be talking to its real vendor, so the run ends here.";
    return ["no-request", `the command ${ended}, and no request reached canary.${stray} ${advice}`];
  }
  const dialect = rounds[0]?.dialect;
  if (dialect && !serves(vendor, dialect)) {
    const others = vendors.filter((other) => serves(other, dialect));
    return ["wrong-dialect", `the client spoke ${dialect}, which ${vendor} does not serve. --as ${listed(others)} do.`];
  }

  const last = [...rounds, ...stage.laterTurns].at(-1) ?? requests.at(-1);
  // What a client does after a 400 that it brought on itself is its own policy.
  if (last?.refusal && faults.some(({ round, outcome }) => round === last && outcome === "refused")) return undefined;
  if (last?.refusal && !isAnswered)
    return ["request-refused", `${vendor} would answer ${last.refusal.status}: ${clip(last.refusal.message, 400)}`];
  if (rounds.length === 0) {
    const offered = new Set(requests.flatMap(({ request }) => request?.tools.map(({ name }) => name) ?? []));
    const tools = offered.size > 0 ? `The tools were ${clip([...offered].join(", "), 300)}` : "There were no tools";
    return [
      "no-lookup",
      `no request let canary call lookup(key), and it calls nothing else. ${tools}. The command ${ended}.`,
    ];
  }
  if (stopped === "endless") return ["endless", `the command was stopped after ${requests.length} requests.`];
  const replies = Math.max(...rounds.map((round) => roundsBefore(round).length + 1));
  const when = isAnswered ? "after the answer" : `after reply ${replies}`;
  if (stopped) return ["timeout", `${when} the command sent nothing more, and ${ended}.`];
  if (failure) return ["crashed", `${when} the command ${ended}.`];
  if (!isAnswered) return ["unfinished", `${when} the command ${ended}, and did not send the results of its calls.`];
  const isIdle = stage.replays.some(({ after }) => after?.lookups.some(({ fetched }) => !fetched));
  if (isIdle && !faults.some(({ probe }) => probe === "client-calls"))
    return [
      "tool-not-run",
      "the client answered a call without asking $CANARY_URL/lookup. Its tool may have failed, or lacked approval.",
    ];
  return undefined;
}
