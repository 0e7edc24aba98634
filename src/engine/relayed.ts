// Where canary serves the upstream, the model is known to be right, so a case that went wrong has a cause on the wire.
// Nothing here sends a request.

import { withoutParticulars } from "../conversation/crash.ts";
import type { Exchange } from "../conversation/exchange.ts";
import { type Subject, unseenByModel } from "../conversation/relay.ts";
import { isKnownAs } from "../defects/subjects.ts";
import { observed } from "../experiment/experiment.ts";
import { blockedBy } from "./derive.ts";
import { defectIn, type Finished, isAccusation, statusOf } from "./result.ts";

const blamesModel = ["weak-model", "not-shown", "thin-evidence", "no-tool-call", "no-parallel-calls"];
const wasRefused = ["unsupported", "replay-refused"];

const faultOf = ({ verdict, log }: Finished) => verdict.experiment?.fault?.exchange ?? log.at(-1);
const lossesIn = ({ relay }: Exchange) => relay?.differences.filter(({ lacking }) => !lacking) ?? [];
const refusalIn = (exchange?: Exchange) =>
  exchange?.relay?.refusal && withoutParticulars(exchange.relay.refusal.message);

/** Whether an accusation is about this loss. */
function reports(accusation: Finished, subject: Subject): boolean {
  const { differences } = accusation.verdict;
  if (differences) return differences[0]?.subject === subject;
  const shows = faultOf(accusation)?.relay?.differences.some((each) => each.subject === subject);
  return Boolean(shows) && isKnownAs(subject, defectIn(accusation));
}

/** One target's verdicts, in which each loss is reported once, and none is put down to the model. */
export function settle(all: Finished[]): Finished[] {
  const own = all.filter((each) => isAccusation(each) && !each.case.probe.readsRelays);
  const once = all.map((finished) => {
    const subject = finished.verdict.differences?.[0]?.subject;
    // That a damaged signature is accepted says less than that the gateway tried again.
    const reporter = subject && subject !== "retry" && own.find((other) => reports(other, subject));
    return reporter ? blockedBy(reporter, finished) : finished;
  });

  const accusations = once.filter(isAccusation);
  return once.map((finished) => {
    const { outcome } = finished.verdict;
    if (finished.case.probe.readsRelays || ![...blamesModel, ...wasRefused].includes(outcome)) return finished;
    const refused = finished.log.find(({ relay }) => relay?.refusal?.mistranslated);
    if (refused) {
      const reporter = accusations.find((other) => refusalIn(faultOf(other)) === refusalIn(refused));
      if (reporter) return blockedBy(reporter, finished);
      const accusation = mistranslation(finished, refused);
      accusations.push(accusation);
      return accusation;
    }
    if (wasRefused.includes(outcome)) return finished;
    const subjects = finished.log
      .flatMap(lossesIn)
      .flatMap(({ subject }) => (unseenByModel.includes(subject) ? [] : subject));
    const reporter = accusations.find((other) => subjects.some((subject) => reports(other, subject)));
    if (reporter) return blockedBy(reporter, finished);
    return statusOf(finished) === "inconclusive" ? unexplained(finished) : finished;
  });
}

function mistranslation(finished: Finished, exchange: Exchange): Finished {
  const verdict = {
    outcome: "mistranslated",
    experiment: observed([{ exchange, wrong: "mistranslated" }]),
    summary: `The upstream refused what the gateway made of a valid request: ${exchange.relay?.refusal?.message}`,
    differences: lossesIn(exchange).filter(({ subject }) => subject !== "signature"),
  };
  return { ...finished, counts: undefined, verdict };
}

function unexplained(finished: Finished): Finished {
  const summary = `${finished.verdict.summary} Nothing was seen to be lost, so the gateway may have reworded or added something.`;
  return { ...finished, counts: undefined, verdict: { outcome: "not-exercised", summary } };
}
