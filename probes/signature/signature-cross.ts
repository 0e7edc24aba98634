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

interface Switch {
  id: string;
  /** Where the turn goes, to follow "replayed". */
  where: string;
  method: string;
  impact: string;
  /** Each is tried. One that cannot be had throws `NoVerdict`. */
  receivers(target: Target): Promise<Target>[];
  /** Default: the history goes as it is. */
  move?(history: Conversation): Conversation;
}

function crossProbe({ id, where, method, impact, receivers, move }: Switch): Probe {
  /** A refusal anywhere stands. A receiver that gave no verdict matters only if none did. */
  async function judge(target: Target, finished: boolean): Promise<Verdict<Outcome>> {
    const each = receivers(target).map(async (receiver) => judgeOn(await receiver, target, finished));
    const settled = await Promise.allSettled(each);
    const verdicts = settled.flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
    const [first] = verdicts.length > 0 ? verdicts : await Promise.all(each);
    if (!first) throw new NoVerdict("not-configured", needsRoute);
    const summary = verdicts.map((verdict) => verdict.summary).join(" ");
    return verdicts.find(({ outcome }) => outcome === "rejected") ?? { ...first, summary };
  }

  async function judgeOn(receiver: Target, target: Target, finished: boolean): Promise<Verdict<Outcome>> {
    const issued = await asControl(target);
    const own = await asControl(receiver);

    const history = finished ? nextTurn(issued) : issued.conversation;
    const moved = await receiver.send(move?.(history) ?? history);
    // Only a refusal needs the proof that the receiver takes a finished turn of its own.
    const control = finished && moved.refusal ? await asControl(receiver, receiver.send(nextTurn(own))) : own;

    const { refusal, experiment, remedies } = await judgeChange(receiver, moved, control, "refusal");
    const elsewhere = receiver.provider !== target.provider || receiver.model !== target.model;
    const sent = `The ${finished ? "finished" : "signed"} turn, replayed ${where}${elsewhere ? ` (${receiver.provider}, ${receiver.model})` : ""},`;
    if (!refusal) {
      const caveat = isClaude(receiver.model) ? " Claude drops a block that it cannot read, and gives no error." : "";
      return { outcome: "accepted", experiment, summary: `${sent} was accepted (1 of 1).${caveat}` };
    }
    const binding = move && familyWith("bound-thinking", target.model);
    return {
      outcome: "rejected",
      experiment,
      cause: binding && `The model binds its thinking to the conversation, as documented: ${binding.source}`,
      remedies: [...remedies, remedy("new-conversation", true)],
      summary: `${sent} was refused (2 of 2); the receiver accepted its own. It said: ${refusal}`,
    };
  }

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
    run: (target) => judge(target, false),
    variants: { "earlier-turn": { run: (target) => judge(target, true) } },
  });
}

/** Names are free to look at. Only a few models are asked whether they sign. */
async function firstSigning(candidates: Target[], issuer: Target, otherwise: string): Promise<Target> {
  if (candidates.length === 0) throw new NoVerdict("not-configured", otherwise);
  await asControl(issuer);
  const asked = candidates.filter((each, at) => at < 4 || signsByName(each.model));
  for (const candidate of asked) {
    if (signsByName(candidate.model)) return candidate;
    const replayed = await ownReplay(candidate).catch(() => undefined);
    if (replayed && isSigning(candidate, replayed)) return candidate;
  }
  throw new NoVerdict("not-configured", otherwise);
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
  move: (history) => ({ ...history, messages: [user(askForCodes(cities(1, 19))), ...history.messages.slice(1)] }),
});
