import {
  defineProbe,
  type Edit,
  type Exchange,
  edit,
  exemptFromSignatures,
  remedy,
  sharedTwoSteps,
  type Target,
  turnsOf,
  type Verdict,
} from "../../src/kit.ts";
import { asControl, judgeChange, spoilReplays, unsigned, unsignedReplay } from "./signed.ts";

type Outcome = "enforced" | "tolerated" | "optional" | "gateway-managed" | "echo-required";

export default defineProbe({
  id: "signature-missing",
  group: "signature",
  severity: "low",
  essential: true,
  requirement: "A signature that the vendor requires is either enforced, or kept by the gateway for the client.",
  method:
    "An accepted replay is sent again as a careless client would rebuild it: without the signature field, the thinking block or the reasoning item, or with standard OpenAI fields only.",
  impact:
    "Where a missing signature is tolerated, a client's bug stays hidden until the model changes. Where extra fields must be echoed, a client that keeps only standard ones gets a 400 that no retry cures.",
  outcomes: {
    enforced: { status: "pass", title: "A missing signature is refused" },
    optional: { status: "pass", title: "A missing signature is accepted, as the vendor allows" },
    "gateway-managed": { status: "pass", title: "Standard fields are enough" },
    tolerated: {
      status: "warn",
      defect: "signature-missing",
      title: "A missing signature is accepted, though the vendor requires it",
    },
    "echo-required": {
      status: "warn",
      defect: "signature-echo-required",
      title: "Clients must echo non-standard fields to get past the first tool call",
    },
  },
  provokes: true,
  dependsOn: spoilReplays,
  run: async (target) => judge(target, await asControl(target), () => unsignedReplay(target), "without its signature"),
  variants: {
    "earlier-step": {
      async run(target) {
        const control = await asControl(target, sharedTwoSteps(target, 0));
        return judge(
          target,
          control,
          editingFirst(target, { kind: "unsign" }),
          "without the first of two steps' signatures",
        );
      },
    },
    "own-part": {
      needs: "signed-parts",
      run: async (target) =>
        judge(
          target,
          await asControl(target),
          editingFirst(target, { kind: "detach-signatures" }),
          "with its signature in a part of its own",
        ),
    },
  },
});

type SendChanged = (control: Exchange) => Promise<Exchange>;

function editingFirst(target: Target, change: Edit): SendChanged {
  return ({ conversation }) => {
    const [first] = turnsOf(conversation);
    const messages = conversation.messages.map((message) => (message === first ? edit(first, change) : message));
    return target.send({ ...conversation, messages });
  };
}

async function judge(target: Target, control: Exchange, send: SendChanged, how: string): Promise<Verdict<Outcome>> {
  const [first] = turnsOf(control.conversation);
  const native = target.supports("native-signatures");
  if (native && !first?.signatures.length) throw unsigned("No signature was delivered, so none can be removed.");

  const required = target.supports("signed-parts") && !exemptFromSignatures(target.model);
  const harmful = native ? (required ? "acceptance" : "neither") : "refusal";
  const { refusal, experiment, remedies } = await judgeChange(target, await send(control), control, harmful);
  if (native && experiment.trials.seen[0]?.exchange.http.request === control.http.request) {
    throw unsigned("The call itself carries no signature, so there was nothing to change.");
  }
  const sent = `The replay ${native ? how : "with standard fields only"}`;
  if (!refusal) {
    const outcome = native ? (required ? "tolerated" : "optional") : "gateway-managed";
    return { outcome, experiment, summary: `${sent} was accepted (1 of 1).` };
  }
  return {
    outcome: native ? "enforced" : "echo-required",
    experiment,
    remedies: [remedy("echo-whole-turn", true), ...remedies],
    summary: `${sent} was refused (2 of 2); the whole turn was accepted. It said: ${refusal}`,
  };
}
