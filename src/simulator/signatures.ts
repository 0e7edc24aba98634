import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { type Call, isOutput, type Message, type Output, only, type Reply, steps, turnStart } from "./conversation.ts";
import type { Exchange } from "./exchange.ts";
import { claudeThinks, type Signing } from "./families.ts";
import { requiredReasoningItem } from "./ids.ts";
import { invalid, Refusal } from "./refusal.ts";

const dummies = ["skip_thought_signature_validator", "context_engineering_is_the_way_to_go"].flatMap((dummy) => [
  dummy,
  Buffer.from(dummy).toString("base64url"),
]);

// With the 32 bytes of the MAC this makes a multiple of three, so no base64 character holds spare bits.
const nonceBytes = 34;

const urlSafe = (base64: string) =>
  base64
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replace(/={1,2}$/, "");

export const isDummySignature = (given: string) => dummies.includes(urlSafe(given));

/** What a signature covers besides its nonce. No vendor's verifies as another's. */
function covered(part: Output, { behaviour: { signing } }: Exchange): string {
  if (signing?.vendor === "google") return "";
  if (signing?.vendor !== "anthropic" || part.type !== "reasoning") return "<encrypted>";
  return part.redacted ? "<redacted>" : part.text || "<textless>";
}

/** A nonce and its MAC. There is no secret: any simulator can check what another one signed. */
function signature(nonce: Buffer, part: Output, exchange: Exchange): string {
  const mac = createHmac("sha256", JSON.stringify(exchange.rules.scope)).update(nonce).update(covered(part, exchange));
  return Buffer.concat([nonce, mac.digest()]).toString("base64");
}

export function sign(reply: Reply, exchange: Exchange): void {
  const { behaviour, profile, wire } = exchange;
  const reasoning = only("reasoning", reply);
  if (!behaviour.signing) {
    if (profile.reasoningIds && wire.servedBy === "a few") for (const part of reasoning) part.signature = randomUUID();
    return;
  }
  const call = only("call", reply).slice(0, 1);
  const parts = { reasoning, call, "call-or-text": call.length > 0 ? call : reply.parts.slice(-1) };
  for (const part of parts[behaviour.signing.on]) part.signature = signature(randomBytes(nonceBytes), part, exchange);
}

function isAcceptable(part: Output, exchange: Exchange): boolean {
  const { behaviour, rules } = exchange;
  const given = urlSafe(part.signature ?? "");
  if (behaviour.signing?.vendor === "google" && isDummySignature(given)) return rules.acceptsDummy;
  if (rules.verify !== "mac") return rules.verify === "accept-all";
  const nonce = Buffer.from(given, "base64url").subarray(0, nonceBytes);
  // Claude ignores text that is written into a block which had none.
  const forms = part.type === "reasoning" ? [part, { ...part, text: "" }] : [part];
  return forms.some((form) => given === urlSafe(signature(nonce, form, exchange)));
}

export function checkSignatures(exchange: Exchange): void {
  const { signing } = exchange.behaviour;
  if (!signing) return;
  for (const message of exchange.request.messages) {
    for (const part of message.parts.filter(isOutput)) checkPart(message, part, exchange);
  }
  checkPresence(signing, exchange);
}

function checkPart(message: Message, part: Output, exchange: Exchange): void {
  const vendor = exchange.behaviour.signing?.vendor;
  if (vendor === "anthropic" && part.type === "reasoning") {
    if (part.signature === undefined) {
      const path = `messages.${message.index}.content.${message.parts.indexOf(part)}`;
      throw invalid(`${path}.thinking.signature: Field required`, { fromModel: true });
    }
  } else if (vendor === "openai" && part.type === "reasoning" && part.itemId) {
    if (part === message.parts.at(-1) && !message.stored) {
      const text = `Item '${part.itemId}' of type 'reasoning' was provided without its required following item.`;
      throw invalid(text, { param: "input" });
    }
    if (!part.signature && !exchange.request.store) {
      const text = `Item with id '${part.itemId}' not found. Items are not persisted when \`store\` is set to false. Try again with \`store\` set to true, or remove this item from your input.`;
      throw new Refusal(404, text, { param: "input" });
    }
    if (!part.signature) return;
  } else if (!part.signature) return;
  if (!isAcceptable(part, exchange)) throw badSignature(message, part, exchange);
}

function checkPresence(signing: Signing, exchange: Exchange): void {
  const { request, rules } = exchange;
  if (rules.demand === "never" || (signing.vendor === "anthropic" && !claudeThinks(request))) return;
  const start = rules.demand === "every-turn" ? -1 : turnStart(request.messages);
  const demanded = rules.demand !== "as-vendor" || signing.required;
  const reasoningItems = new Set(request.messages.flatMap((m) => only("reasoning", m).map((part) => part.itemId)));

  for (const { message, position, calls } of steps(request.messages)) {
    const [first] = calls;
    const signed = signing.on === "reasoning" ? only("reasoning", message).length > 0 : first?.signature;
    if (first && demanded && position > start && !signed) throw missingSignature(message, first, exchange);
    for (const call of signing.vendor === "openai" ? calls : []) {
      const required = requiredReasoningItem(call.itemId);
      if (required && !reasoningItems.has(required)) throw missingSignature(message, call, exchange);
    }
  }
}

export function badSignature(message: Message, part: Output, { behaviour }: Exchange): Refusal {
  const given = part.signature ?? "";
  const position = Math.max(0, message.parts.indexOf(part));
  switch (behaviour.signing?.vendor) {
    case "anthropic":
      return invalid(`messages.${message.index}.content.${position}: Invalid \`signature\` in \`thinking\` block`, {
        fromModel: true,
      });
    case "openai":
      return invalid(
        `The encrypted content ${given.slice(0, 4)}...${given.slice(-4)} could not be verified. Reason: Encrypted content could not be decrypted or parsed.`,
        { code: "invalid_encrypted_content" },
      );
    default:
      return invalid(
        /^[\w-]*$/.test(urlSafe(given)) && urlSafe(given).length % 4 !== 1
          ? "Corrupted thought signature."
          : `Invalid value at 'contents[${message.index}].parts[${position}].thought_signature' (TYPE_BYTES), Base64 decoding failed for "${given}"`,
        { fromGoogle: true },
      );
  }
}

function missingSignature(message: Message, call: Call, { behaviour }: Exchange): Refusal {
  switch (behaviour.signing?.vendor) {
    case "anthropic":
      return invalid(
        `messages.${message.index}.content.0.type: Expected \`thinking\` or \`redacted_thinking\`, but found \`tool_use\`. When \`thinking\` is enabled, a final \`assistant\` message must start with a thinking block.`,
        { fromModel: true },
      );
    case "openai":
      return invalid(
        `Item '${call.itemId ?? call.id}' of type 'function_call' was provided without its required 'reasoning' item: '${requiredReasoningItem(call.itemId) ?? "rs_unknown"}'.`,
        { param: "input" },
      );
    default:
      return invalid(
        `Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly, and missing thought_signature may lead to degraded model performance. Additional data, function call \`default_api:${call.name}\` , position ${message.index + 1}. Please refer to https://ai.google.dev/gemini-api/docs/thought-signatures for more details.`,
        { fromGoogle: true },
      );
  }
}
