// Judges what a client sent in one scenario. The comparison shows what was lost; lint and the simulator know the rules.

import { hasTrait, isGemini, type Trait } from "../conversation/models.ts";
import { lintBody } from "../diagnose/lint/lint.ts";
import type { Diagnostic } from "../diagnose/lint/report.ts";
import type { DialectId } from "../dialects/index.ts";
import { isObject } from "../json.ts";
import { only } from "../simulator/index.ts";
import { compareCalls } from "./compare-calls.ts";
import { compareTurn, isSameSignature, readableParts, signedParts } from "./compare-turn.ts";
import { defectOf, type Fault, type ReplayDifference, type ScenarioJudgement } from "./fault.ts";
import type { ClientProbeId } from "./probes.ts";
import { Replay } from "./replay.ts";
import { type Round, roundsBefore, type Stage } from "./stage.ts";
import type { Vendor } from "./vendors.ts";

type Found = ReplayDifference & Pick<Fault, "source">;

export function judge(stage: Stage, vendor: Vendor): ScenarioJudgement {
  const exercised = new Set<ClientProbeId>();
  const faults: Fault[] = [];
  for (const round of [...stage.replays, ...stage.laterTurns]) {
    const earlier = roundsBefore(round);
    let found: Found[] = [];
    if (earlier.some((source) => isSwitch(source, round))) {
      // A router leaves out what the next model cannot read.
      if (vendor === "openrouter" || earlier.flatMap(signedParts).length === 0) continue;
      exercised.add("client-model-switch");
      found = earlier.flatMap((source) => foreignSignatures(source, round));
    } else if (stage.replays.includes(round)) {
      for (const probe of round.request ? earlier.flatMap((source) => exercisedBy(source, round)) : [])
        exercised.add(probe);
      found = judgeReplay(round, vendor);
    }
    faults.push(...found.map((each) => ({ ...each, round, scenario: stage.scenario.id })));
  }
  return { faults, exercised };
}

function exercisedBy(source: Round, { text }: Round): ClientProbeId[] {
  const arose: Partial<Record<ClientProbeId, unknown>> = {
    "client-order": source.lookups.length > 1 && source.lookups.every(({ value }) => text.includes(value)),
    "client-signature": signedParts(source).length,
    "client-reasoning": readableParts(source).length,
    "client-calls": true,
    "client-text": only("text", source.reply).length,
    "client-stream": source.request?.stream,
  };
  return Object.entries(arose).flatMap(([probe, happened]) => (happened ? (probe as ClientProbeId) : []));
}

/** The words by which the simulator's refusal shows that it is about a probe's subject. */
const refusedFor: Partial<Record<ClientProbeId, RegExp>> = {
  "client-signature": /signature|encrypted content|'reasoning'|Items are not persisted/,
  "client-reasoning": /reasoning_content/,
  "client-calls": /tool.?(?:call|use|result|output)|function.?(?:call|response|result)(?!.*signature|' was provided)/i,
};

function judgeReplay(round: Round, vendor: Vendor): Found[] {
  const { request, dialect, refusal, after } = round;
  const compared = roundsBefore(round).flatMap((source) => {
    const replay = request && new Replay(source, request, dialect);
    return replay ? [...compareTurn(replay), ...compareCalls(replay)].map((each) => ({ ...each, source })) : [];
  });
  const linted = lint(round, vendor).map((each) => ({ ...fromLint(each, round), source: after as Round }));
  const problems = linted.filter(({ outcome }) => outcome === "refused");
  const weighed = compared.map((found) => weigh(found, problems, refusal?.message));
  return [...weighed, ...linted.filter(({ defect }) => !weighed.some((found) => defectOf(found) === defect))];
}

/** A difference is only tolerated, unless lint or the simulator says that the vendor refuses it. */
function weigh(found: Found, problems: ReplayDifference[], refusal = ""): Found {
  if (found.outcome !== "tolerated") return found;
  const problem = problems.find(({ defect }) => defect === defectOf(found));
  if (problem) return { ...found, outcome: "refused", path: problem.path, advice: problem.advice };
  const hasOtherCause = found.defect || problems.some(({ probe }) => probe === found.probe);
  return !hasOtherCause && refusedFor[found.probe]?.test(refusal) ? { ...found, outcome: "refused" } : found;
}

/** Lint's other warnings guess at what the reply held, which the comparison knows. */
function lint({ body, dialect, request, after }: Round, vendor: Vendor): Diagnostic[] {
  if (!isObject(body)) return [];
  const model = (request ?? after?.request)?.model;
  const { problems, warnings } = lintBody(body, { dialect: dialect as DialectId, model, vendor });
  return [...problems, ...warnings.filter(({ defect }) => defect === "client-layout")];
}

function fromLint({ severity, rule, defect, path, message, cause, fix }: Diagnostic, round: Round): ReplayDifference {
  // Google's own SDK keeps a content for each streamed call. A 400 is reported for that (googleapis/go-genai#692).
  const isDisputed = rule === "calls-split" && round.dialect === "gemini" && !round.refusal;
  return {
    probe: defect === "client-signature" || defect === "client-reasoning" ? defect : "client-calls",
    defect,
    outcome: severity === "problem" && !isDisputed ? "refused" : "tolerated",
    summary: message,
    path,
    sent: "a reply that the vendor takes back as it is",
    returned: message,
    effect: "some of its routes, or other hosts of the protocol, answer 400",
    advice: `${cause} ${fix}`,
  };
}

const makers: Trait[] = ["claude", "gemini", "openai", "deepseek"];
const makerOf = ({ request }: Round) => request && makers.find((maker) => hasTrait(maker, request.model));

const isSwitch = (source: Round, round: Round) => Boolean(round.request) && makerOf(source) !== makerOf(round);

function foreignSignatures(source: Round, round: Round): Found[] {
  const { request, dialect, refusal } = round;
  if (!request || !isSwitch(source, round)) return [];
  const replay = new Replay(source, request, dialect);
  return signedParts(source).flatMap((sent): Found[] => {
    const carrier = replay.modelParts.find((part) => isSameSignature(part, sent));
    if (!carrier) return [];
    // On Chat Completions only Gemini reads signatures.
    const isRefused = refusal && (dialect !== "openai-chat" || isGemini(request.model));
    const isMasked = isRefused && !refusedFor["client-signature"]?.test(refusal.message);
    return [
      {
        probe: "client-model-switch",
        outcome: isRefused ? "refused" : "tolerated",
        summary: `A signature of ${source.request?.model} was sent to ${request.model}.`,
        path: replay.pathOf(carrier),
        sent: `signature ${sent.signature}, from ${source.request?.model}`,
        returned: `the same signature, to ${request.model}`,
        effect: "ignores the signature",
        advice: isMasked
          ? "The quoted 400 is for another fault of the request, and this one would draw the next."
          : undefined,
        source,
      },
    ];
  });
}

/** Puts down to the stream's shape whatever went wrong with the vendor's streams and not with the usual ones. */
export function blameStream(stage: Stage, own: ScenarioJudgement, control: ScenarioJudgement): ScenarioJudgement {
  const isNew = (fault: Fault) =>
    fault.probe !== "client-order" &&
    !control.faults.some(({ probe, summary }) => probe === fault.probe && summary === fault.summary);
  const onStream = { probe: "client-stream", defect: "client-stream" } as const;
  const faults = own.faults.map((fault): Fault => (isNew(fault) ? { ...fault, ...onStream } : fault));
  const [opening] = stage.rounds;
  const exercised = new Set<ClientProbeId>(["client-stream"]);
  if (stage.replays.length > 0 || !opening)
    return { faults, exercised, trouble: own.faults.some(isNew) ? undefined : own.trouble };
  const unread: Fault = {
    ...onStream,
    outcome: "unread",
    summary: "The client twice got no further than the vendor's stream, and went on when it had the usual shape.",
    advice: own.trouble?.summary,
    sent: 'a stream of whole calls that have no index, which finishes with "stop"',
    returned: "no request with their results",
    scenario: stage.scenario.id,
    round: opening,
    source: opening,
  };
  return { faults: [unread], exercised };
}
