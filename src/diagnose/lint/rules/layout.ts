import type { Block, OutlineEntry } from "../../../dialects/outline.ts";
import { type JsonPath, pathText } from "../../../json-path.ts";
import type { Answer, ModelStep, PairedHistory } from "../history.ts";
import type { JsonChange } from "../source/draft.ts";
import { signaturesOf } from "./signature-values.ts";
import { describe, move, remove, type Violation } from "./violation.ts";

/** Calls and results are where the protocol wants them. */
export function* checkLayout(history: PairedHistory): Generator<Violation> {
  const { traits, signer, entries, steps } = history;
  for (const entry of entries) yield* checkRole(entry);

  const [first] = steps;
  if (traits.opensWithPrompt && !history.partial && first?.calls[0] && first.entries[0] === entries[0]) {
    const message = "The history begins with a call. Gemini takes one only after a user prompt or a result.";
    yield { rule: "call-without-prompt", path: first.calls[0].block.path, message };
  }

  // A Claude signature may cover every message before it, so tidying those would break a request that works.
  const sealed = signer === "gemini" || signer === "openai" ? -1 : (steps.findLast(isSigned)?.end ?? -1);
  for (const step of steps) {
    const finding =
      splitCalls(history, step) ??
      splitResults(history, step) ??
      resultsAfterText(history, step) ??
      resultsOutOfOrder(step, step.end >= sealed);
    if (finding) yield finding;
  }
}

const isSigned = (step: ModelStep) => signaturesOf(step).length > 0;
const isCall = ({ kind }: Block) => kind === "call";
const inCallOrder = ({ calls }: ModelStep) => calls.flatMap(({ answer }) => answer ?? []);

function* checkRole({ path, role, blocks }: OutlineEntry): Generator<Violation> {
  if (role === "unreadable") yield { rule: "not-a-message", path, message: "This element is not an object." };
  for (const block of blocks) {
    if (block.kind !== (role === "assistant" ? "result" : "call")) continue;
    const message = `The ${describe(block)} is ${role === "assistant" ? "in" : "not in"} a message of the model's.`;
    yield { rule: "wrong-role", path: block.path, message };
  }
}

/** Moves the calls of `entries` behind the call at `last`, unless the entries hold more than calls. */
export function mergeCalls(entries: OutlineEntry[], last: JsonPath): JsonChange[] | undefined {
  const isBare = ({ blocks, signatures }: OutlineEntry) =>
    signatures.length === 0 &&
    blocks.every((block) => isCall(block) || (block.kind === "empty" && block.signatures.length === 0));
  if (!entries.every(isBare)) return undefined;
  return entries.flatMap(({ path, blocks }) =>
    blocks
      .filter(isCall)
      .map((call) => move(call.path, "after", last))
      .concat(remove(path)),
  );
}

function splitCalls({ traits }: PairedHistory, step: ModelStep): Violation | undefined {
  if (step.entries.length < 2 || traits.neighbours === "one-step") return undefined;
  const [home, ...others] = step.entries.filter(({ blocks }) => blocks.some(isCall));
  const last = home?.blocks.findLast(isCall);
  if (!home || !last || !others[0]) return undefined;
  // Only a reply's first call is signed, so a message that opens with a signed call was a reply of its own.
  const opensSigned = ({ blocks }: OutlineEntry) => blocks.find(isCall)?.signatures.length;
  if (traits.neighbours === "share-a-message" && [home, ...others].every(opensSigned)) return undefined;
  const changes = mergeCalls(others, last.path);
  const message = `More calls follow those in ${pathText(home.path)}, with no results in between.`;
  return { rule: "calls-split", path: others[0].path, message, repairs: changes && [{ changes }] };
}

function splitResults({ traits }: PairedHistory, step: ModelStep): Violation | undefined {
  const ownMessages = traits.results !== "one-message";
  const astray = step.answers.find(({ follows, index }) => (ownMessages ? follows !== step : index > step.end + 1));
  const calls = step.entries.at(-1)?.path;
  if (!astray || !calls) return undefined;
  const message = ownMessages
    ? `Another message comes between the calls in ${pathText(calls)} and this result.`
    : `This result is split from its step: all results belong in the one message after ${pathText(calls)}.`;
  // The protocol states no order, but not every server that speaks it takes any.
  if (traits.results === "anywhere")
    return { rule: "results-split", path: astray.block.path, severity: "warning", message };
  const changes = ownMessages
    ? inCallOrder(step).map(({ block }) => move(block.path, "after", calls))
    : gather(step, calls);
  return { rule: "results-split", path: astray.block.path, message, repairs: changes && [{ changes }] };
}

/** Brings a step's results, and what travels beside them, into the first message that holds one. */
function gather(step: ModelStep, calls: JsonPath): JsonChange[] | undefined {
  const holders = [...new Set(step.answers.map(({ entry }) => entry))];
  const [home] = holders;
  const [top, bottom] = [home?.blocks[0], home?.blocks.at(-1)];
  if (!home || !top || !bottom || holders.some(({ role }) => role === "assistant")) return undefined;
  const own = new Set(step.answers.map(({ block }) => block));
  const isShared = ({ blocks }: OutlineEntry) =>
    blocks.some((block) => isCall(block) || (block.kind === "result" && !own.has(block)));
  const isLate = step.answers[0]?.index !== step.end + 1;
  if (isLate && isShared(home)) return undefined;
  const company = holders
    .filter((entry) => entry !== home && !isShared(entry))
    .flatMap(({ blocks }) => blocks.filter((block) => !own.has(block)));
  return [
    ...(isLate ? [move(home.path, "after", calls)] : []),
    ...inCallOrder(step).map(({ block }) => move(block.path, "before", top.path)),
    ...company.map(({ path }) => move(path, "after", bottom.path)),
  ];
}

function resultsAfterText({ signer, traits }: PairedHistory, step: ModelStep): Violation | undefined {
  const isClaude = signer === "claude" || signer === "maybe-claude";
  if (!isClaude && traits.owner !== "Anthropic") return undefined;
  const blocks = step.answers[0]?.entry.blocks ?? [];
  const text = blocks.findIndex(({ kind }) => kind === "content");
  const late = blocks.filter(({ kind }, index) => kind === "result" && index > text);
  const ahead = blocks[text];
  if (!ahead || !late[0]) return undefined;
  const changes = late.map(({ path }) => move(path, "before", ahead.path));
  const message = "This result comes after other content. Claude wants the results first in their message.";
  return {
    rule: "results-after-text",
    path: late[0].path,
    severity: isClaude ? "problem" : "warning",
    message,
    repairs: [{ changes }],
  };
}

function resultsOutOfOrder(step: ModelStep, mayMove: boolean): Violation | undefined {
  if (step.answers.length < 2) return undefined;
  const sorted = inCallOrder(step);
  const early = step.answers.find((answer, index) => answer !== sorted[index]);
  if (!early) return undefined;
  const place = ({ block }: Answer, index: number) =>
    move(block.path, "before", (step.answers[index] ?? early).block.path);
  return {
    rule: "results-out-of-order",
    path: early.block.path,
    message: `The results are not in call order: this one answers call ${early.call.order + 1} of ${step.calls.length}.`,
    repairs: mayMove && sorted.every(({ follows }) => follows === step) ? [{ changes: sorted.map(place) }] : [],
  };
}
