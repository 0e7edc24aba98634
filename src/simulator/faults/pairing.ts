import { every, only, type Prompt, steps } from "../conversation.ts";
import { isOwnCallId } from "../ids.ts";
import { type Faults, refuseIf } from "./fault.ts";

function hideIds({ messages }: Prompt): void {
  for (const part of [...every("call", messages), ...every("result", messages)]) part.id = undefined;
}

export const pairingFaults: Faults = {
  "pair-by-position": {
    description: "The template writes results in array order and leaves out their ids.",
    prompt: hideIds,
  },
  "ignore-ids": {
    description: "The model is shown the ids, and reads results by position all the same.",
    rules: { readsIds: false },
  },
  "reject-order": {
    description: "Results are refused unless they are in call order.",
    request: refuseIf(
      ({ messages }) =>
        steps(messages).some(({ calls, results }) => results.some(({ id }, index) => id && id !== calls[index]?.id)),
      "Tool results must be in the same order as the tool calls.",
    ),
  },
  "drop-unordered-results": {
    description: "A result that does not stand in its call's place is left out of the prompt.",
    prompt({ messages }) {
      for (const { calls, results } of steps(messages)) {
        for (const [index, result] of results.entries()) if (result.id !== calls[index]?.id) result.texts = [];
      }
    },
  },
  "single-call": {
    description: "A turn never holds two calls.",
    prompt(prompt) {
      prompt.parallel = false;
    },
  },
  "no-call-ids": {
    description: "Gemini calls come without ids.",
    reply(reply, { wire }) {
      if (wire.optionalIds) for (const call of only("call", reply)) call.id = undefined;
    },
  },
  "reject-foreign-ids": {
    description: "Call ids that the server did not issue are refused.",
    request: refuseIf(
      ({ messages }) => every("call", messages).some(({ id }) => id !== undefined && !isOwnCallId(id)),
      "Invalid tool call id: it was not issued by this server.",
    ),
  },
};
