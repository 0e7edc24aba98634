import { hasTrait } from "../../../conversation/models.ts";
import type { Block } from "../../../dialects/outline.ts";
import type { ModelStep, PairedHistory } from "../history.ts";
import type { Repair, Violation } from "./violation.ts";

/** Claude's thinking blocks and OpenAI's reasoning items come back whole. */
export function* checkReasoning(history: PairedHistory): Generator<Violation> {
  const { signer } = history;
  if (signer === "claude" || signer === "maybe-claude") yield* checkThinking(history, signer === "claude");
  if (signer === "openai") for (const step of history.steps) yield* checkItems(history, step);
}

const isUnsigned = ({ kind, signatures }: Block) => kind === "reasoning" && signatures.length === 0;
/** `stripEarlier` makes the changes. */
const stripping = ({ current }: ModelStep): Repair[] =>
  current ? [] : [{ needs: "stripEarlierSignatures", changes: [] }];

function* checkThinking({ steps, thinking }: PairedHistory, isClaude: boolean): Generator<Violation> {
  for (const step of steps) {
    for (const { path } of step.blocks.filter(isUnsigned)) {
      yield {
        rule: "signature-missing",
        path,
        severity: isClaude ? "problem" : "warning",
        message: `The thinking block is missing its signature${isClaude ? "" : ", which Claude requires. Name the model with --model"}.`,
        cause:
          "The client ignored the signature's delta in a stream, rebuilt the block, or took it from another maker's model.",
        fix: "Send thinking blocks back exactly as they came, or leave out the whole block.",
        repairs: stripping(step),
      };
    }
  }

  // With adaptive thinking, and in a turn's later steps, the model may not have thought at all.
  const opening = steps.find(({ current }) => current);
  const [first] = opening?.blocks ?? [];
  if (isClaude && thinking === "enabled" && opening?.calls[0] && first && first.kind !== "reasoning") {
    const message = "Thinking is enabled, but the current turn does not begin with a thinking block.";
    yield { rule: "reasoning-dropped", path: first.path, message };
  }
}

function* checkItems(history: PairedHistory, step: ModelStep): Generator<Violation> {
  yield* checkLeadingItem(history, step);
  const { stateless } = history;
  const repairs = stripping(step);
  for (const [index, block] of step.blocks.entries()) {
    const { path, kind, itemId } = block;
    if (kind !== "reasoning") continue;
    const next = step.blocks[index + 1];
    // Some clients write an item once for each part of its summary, and sign the last.
    if (itemId && next?.itemId === itemId) continue;
    if (stateless && itemId && isUnsigned(block)) {
      yield {
        rule: "signature-missing",
        path,
        message: "The reasoning item is missing its encrypted_content, and with store: false the server has no copy.",
        cause: "The first request did not ask for it, or the client dropped the field.",
        fix: 'Send include: ["reasoning.encrypted_content"] and replay the item whole, or leave the item out.',
        repairs,
      };
    }
    // A run of reasoning items leads to one call or message.
    if (next?.kind === "reasoning" || next?.kind === "plain-reasoning") continue;
    if (!next) {
      const message = "The reasoning item is not followed by the call or message that it led to.";
      yield { rule: "reasoning-dangling", path, message, repairs };
    } else if (!stateless && itemId && !next.itemId) {
      const message = "The item after this stored reasoning has lost its id, so the server may not recognise it.";
      yield { rule: "reasoning-dangling", path, severity: "warning", message, repairs };
    }
  }
}

/** An item's id ties it to the reasoning that it came with. The request cannot show whether there was any. */
function* checkLeadingItem({ model = "", thinking }: PairedHistory, { blocks }: ModelStep): Generator<Violation> {
  const first = blocks.find(({ itemId }) => itemId);
  // Reasoning needs its id, and so does a reference, which may be to reasoning.
  const hasReasoning = blocks.some(({ itemId, needsItemId }) => itemId && needsItemId);
  if (!first || hasReasoning || thinking === "disabled" || !hasTrait("reasoning-items", model)) return;
  yield {
    rule: "reasoning-dropped",
    path: first.path,
    message:
      "The item keeps its id, but no reasoning item with an id comes before it. OpenAI refuses that if the reply had one.",
    fix: "Replay every output item, reasoning included, or leave out the ids of calls and messages as well.",
  };
}
