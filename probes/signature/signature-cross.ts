import {
  askForCodes,
  type Conversation,
  cities,
  defineProbe,
  familyWith,
  isClaude,
  NoVerdict,
  ownReplay,
  type Probe,
  remedy,
  signsByName,
  type Target,
  user,
  type Verdict,
} from "../../src/kit.ts";
import { asControl, isSigning, judgeChange, nextTurn, spoilReplays } from "./signed.ts";

// Four probes that differ only in where a signed turn is continued.

type Outcome = "accepted" | "rejected";

const needsRoute = "Name a provider with the same dialect and a signing model in failoverTo to run this probe.";

/** Where a signed turn is continued. The issuer is the target that signed it. */
interface Destination {
  id: string;
  /** Follows the word "replayed". */
  where: string;
  method: string;
  impact: string;
  /** The targets that are sent the turn. One that cannot be had rejects with `NoVerdict`. */
  receivers(issuer: Target): Promise<Target>[];
  /** Changes the history on its way. By default it goes as it is. */
  editHistory?(history: Conversation): Conversation;
}

/** A `signed` turn still waits for its answer. A `finished` one has it, and a new question follows. */
type TurnState = "signed" | "finished";

function crossProbe(destination: Destination): Probe {
  const { id, where, method, impact } = destination;
  return defineProbe({
    id,
    group: "signature",
    severity: "low",
    requirement: `A signed turn can be replayed ${where}.`,
    method: `${method} The control: the receiver accepts its own. In the variant earlier-turn, the switch comes after a finished turn.`,
    impact,
    outcomes: {
      accepted: { status: "pass", title: `Signatures are accepted ${where}` },
      rejected: { status: "warn", defect: id, title: `Signatures are refused ${where}` },
    },
    provokes: true,
    dependsOn: spoilReplays,
    run: (target) => judgeAll(destination, target, "signed"),
    variants: { "earlier-turn": { run: (target) => judgeAll(destination, target, "finished") } },
  });
}

/** A refusal by any receiver decides. One that gave no verdict matters only if none did. */
async function judgeAll(destination: Destination, issuer: Target, state: TurnState): Promise<Verdict<Outcome>> {
  const settled = await Promise.allSettled(
    destination.receivers(issuer).map(async (receiver) => judgeOne(destination, issuer, await receiver, state)),
  );
  const verdicts = settled.filter((each) => each.status === "fulfilled").map(({ value }) => value);
  const [first] = verdicts;
  if (!first) {
    const failed = settled.find((each) => each.status === "rejected");
    throw failed ? failed.reason : new NoVerdict("not-configured", needsRoute);
  }
  const rejected = verdicts.find(({ outcome }) => outcome === "rejected");
  return rejected ?? { ...first, summary: verdicts.map(({ summary }) => summary).join(" ") };
}

async function judgeOne(
  { where, editHistory }: Destination,
  issuer: Target,
  receiver: Target,
  state: TurnState,
): Promise<Verdict<Outcome>> {
  const issuersReplay = await asControl(issuer);
  const receiversReplay = await asControl(receiver);

  const history = state === "finished" ? nextTurn(issuersReplay) : issuersReplay.conversation;
  const moved = await receiver.send(editHistory?.(history) ?? history);
  // Only a refusal needs the proof that the receiver takes a finished turn of its own.
  const control =
    state === "finished" && moved.refusal
      ? await asControl(receiver, receiver.send(nextTurn(receiversReplay)))
      : receiversReplay;
  const { refusal, experiment, remedies } = await judgeChange(receiver, moved, control, "refusal");

  const isIssuer = receiver.provider === issuer.provider && receiver.model === issuer.model;
  const receiverName = isIssuer ? "" : ` (${receiver.provider}, ${receiver.model})`;
  const subject = `The ${state} turn, replayed ${where}${receiverName},`;
  if (!refusal) {
    const caveat = isClaude(receiver.model) ? " Claude drops a block that it cannot read, and gives no error." : "";
    return { outcome: "accepted", experiment, summary: `${subject} was accepted (1 of 1).${caveat}` };
  }
  const binding = editHistory && familyWith("bound-thinking", issuer.model);
  return {
    outcome: "rejected",
    experiment,
    cause: binding && `The model binds its thinking to the conversation, as documented: ${binding.source}`,
    remedies: [...remedies, remedy("new-conversation", true)],
    summary: `${subject} was refused (2 of 2); the receiver accepted its own. It said: ${refusal}`,
  };
}

/** Finding out whether a model signs costs requests, unless its name tells. */
const mostAsked = 4;

async function firstSigning(candidates: Target[], issuer: Target, ifNone: string): Promise<Target> {
  if (candidates.length === 0) throw new NoVerdict("not-configured", ifNone);
  // If the issuer does not sign, this ends the case before any candidate is asked.
  await asControl(issuer);
  for (const [at, candidate] of candidates.entries()) {
    if (signsByName(candidate.model)) return candidate;
    if (at >= mostAsked) continue;
    const replayed = await ownReplay(candidate).catch(() => undefined);
    if (replayed && isSigning(candidate, replayed)) return candidate;
  }
  throw new NoVerdict("not-configured", ifNone);
}

export const crossModel = crossProbe({
  id: "signature-cross-model",
  where: "on another model",
  method: "A signed turn is replayed on the provider's next signing model.",
  impact: "Switching or falling back to another model in mid-conversation ends in a 400.",
  receivers: (target) => [
    firstSigning([...target.others.models()], target, "List a second signing model to run this probe."),
  ],
});

export const crossKey = crossProbe({
  id: "signature-cross-key",
  where: "under another key",
  method: "A signed turn is replayed under the provider's second key.",
  impact: "Rotating a key, or spreading requests over several, breaks the conversations that are under way.",
  receivers(target) {
    const receiver = target.others.key();
    if (!receiver) throw new NoVerdict("not-configured", "List a second key in apiKeyEnv to run this probe.");
    return [Promise.resolve(receiver)];
  },
});

export const crossRoute = crossProbe({
  id: "signature-cross-route",
  where: "on another route",
  method:
    "A signed turn is replayed on each failoverTo provider: on the same model if it has it, else on its first signing one.",
  impact: "Failing over in mid-conversation ends in a 400, just when the first route is down.",
  receivers: (target) =>
    target.others.routes().map(async (modelsOf) => {
      const models = modelsOf();
      return models.find(({ model }) => model === target.model) ?? firstSigning(models, target, needsRoute);
    }),
});

export const crossConversation = crossProbe({
  id: "signature-cross-conversation",
  where: "in another conversation",
  method: "A signed turn is replayed after another conversation's first message.",
  impact: "Editing, summarising or trimming earlier messages makes the signatures that follow them invalid.",
  receivers: (target) => [Promise.resolve(target)],
  // No opening asks for this city.
  editHistory: (history) => ({
    ...history,
    messages: [user(askForCodes(cities(1, 19))), ...history.messages.slice(1)],
  }),
});
