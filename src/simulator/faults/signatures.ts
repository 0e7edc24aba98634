import { type Call, firstUserText, only, type Reasoning, type Reply, steps } from "../conversation.ts";
import { type Exchange, perInstance } from "../exchange.ts";
import { digest } from "../ids.ts";
import { badSignature } from "../signatures.ts";
import { Store } from "../store.ts";
import { type Fault, type Faults, inStreams } from "./fault.ts";

function strip(reply: Reply): void {
  reply.parts = reply.parts
    .filter((part) => !(part.type === "reasoning" && part.signature))
    .map((part) => ({ ...part, signature: undefined }));
}

function bindTo(value: (exchange: Exchange) => string): Fault["request"] {
  return (_, exchange) => {
    exchange.rules.scope.push(value(exchange));
  };
}

interface Kept {
  callId?: string;
  signature?: string;
  reasoning: Reasoning[];
}

/** A gateway that keeps signatures from its clients and puts them back, filed under `keyOf`. */
function keeper(
  keyOf: (call: Call, step: number, exchange: Exchange) => string,
  forgets = false,
): Pick<Fault, "request" | "reply"> {
  const store = perInstance(() => new Store<Kept>());
  return {
    reply(reply, exchange) {
      const [call] = only("call", reply);
      if (call && reply.parts.some((part) => part.signature)) {
        const kept = { callId: call.id, signature: call.signature, reasoning: only("reasoning", reply) };
        store(exchange).set(keyOf(call, steps(exchange.request.messages).length, exchange), kept);
      }
      strip(reply);
    },
    request(request, exchange) {
      if (!exchange.behaviour.signing) return;
      for (const [step, { message, calls }] of steps(request.messages).entries()) {
        const [call] = calls;
        if (!call || call.signature || only("reasoning", message).length > 0) continue;
        const kept = store(exchange).get(keyOf(call, step, exchange));
        if (!kept) continue;
        if (forgets) store(exchange).delete(keyOf(call, step, exchange));
        call.signature = kept.signature;
        message.parts.unshift(...kept.reasoning);
        if (kept.callId !== call.id) throw badSignature(message, kept.reasoning[0] ?? call, exchange);
      }
    },
  };
}

export const signatureFaults: Faults = {
  "strip-signatures": {
    description: "Signatures are never delivered, yet demanded.",
    rules: { demand: "current-turn" },
    reply: strip,
  },
  "strip-streamed-signatures": {
    description: "Streams lose their signatures, which are still demanded.",
    rules: { demand: "current-turn" },
    reply: inStreams(strip),
  },
  "reject-own-signatures": {
    description: "Every real signature is refused as invalid.",
    rules: { verify: "refuse-all" },
  },
  "tolerate-missing-signatures": {
    description: "A missing signature is accepted where the vendor requires one.",
    rules: { demand: "never" },
  },
  "require-signatures": {
    description: "The current turn must bring back its thinking or reasoning, which the vendor leaves optional.",
    rules: { demand: "current-turn" },
  },
  "require-all-signatures": {
    description: "Calls in earlier turns must keep their signatures too.",
    rules: { demand: "every-turn" },
  },
  "unchecked-signatures": {
    description: "Any signature is accepted.",
    rules: { verify: "accept-all" },
  },
  "reject-dummy-signatures": {
    description: "Google's documented dummy signatures are refused.",
    rules: { acceptsDummy: false },
  },
  "bind-to-model": {
    description: "A signature is valid only for the model that issued it.",
    request: bindTo(({ request }) => request.model),
  },
  "bind-to-key": {
    description: "A signature is valid only under the API key that it was issued to.",
    request: bindTo(({ key }) => key),
  },
  "bind-to-route": {
    description: "A signature is valid only at the simulator that issued it.",
    request: bindTo(({ instance }) => instance.id),
  },
  "bind-to-conversation": {
    description: "A signature is valid only after the same first user message.",
    request: bindTo(({ request }) => firstUserText(request)),
  },
  "split-routes": {
    description: "Each request goes to one of two upstreams, which refuse each other's signatures.",
    request(_, { rules, instance }) {
      rules.upstream = instance.random.pick(["Upstream East", "Upstream West"]);
      rules.scope.push(rules.upstream);
    },
  },
  "managed-signatures": {
    description: "A gateway delivers no signatures and keeps them by call id, correctly.",
    ...keeper((call) => call.id ?? call.name + call.args),
  },
  "single-use-store": {
    description: "A gateway keeps signatures by call id, and forgets each once it has put it back.",
    ...keeper((call) => call.id ?? call.name + call.args, true),
  },
  "last-signature-store": {
    description: "A gateway keeps only the newest signature, whichever conversation it belongs to.",
    ...keeper((_, step) => String(step)),
  },
  "mixed-up-store": {
    description: "A gateway keeps signatures by first user message, so conversations overwrite each other's.",
    ...keeper((_, step, { request, wire }) =>
      digest([wire.dialect, request.model, step, firstUserText(request)].join()),
    ),
  },
};
