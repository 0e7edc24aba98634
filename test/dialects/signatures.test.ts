import { describe, expect, test } from "vitest";
import { damage } from "../../probes/signature/signature-corrupt.ts";
import { dummySignature } from "../../src/conversation/edits.ts";
import { openaiChat as chat } from "../../src/dialects/openai-chat/index.ts";

const signature = Buffer.from("an opaque signature, long enough to look like one ??>>").toString("base64");
const message = (extra = {}, callExtra = {}, functionExtra = {}) => ({
  role: "assistant",
  content: null,
  tool_calls: [
    { id: "call_1", type: "function", ...callExtra, function: { name: "f", arguments: "{}", ...functionExtra } },
  ],
  ...extra,
});

const carriers = {
  Google: message({}, { extra_content: { google: { thought_signature: signature } } }),
  "Google, on text": message({ extra_content: { google: { thought_signature: signature } } }),
  Hebo: message({}, { extra_content: { vertex: { thought_signature: signature } } }),
  OpenRouter: message({ reasoning_details: [{ type: "reasoning.encrypted", data: signature, id: "call_1" }] }),
  "OpenRouter, on text": message({ reasoning_details: [{ type: "reasoning.text", signature }] }),
  LiteLLM: message(
    {},
    { id: `call_1__thought__${signature}`, provider_specific_fields: { thought_signature: signature } },
  ),
  "LiteLLM, on text": message({ provider_specific_fields: { thought_signatures: [signature] } }),
  Portkey: message({}, {}, { thought_signature: signature }),
  Copilot: message({ reasoning_opaque: signature }),
  llms: message({ thinking: { content: "", signature } }),
  magpie: message({}, { id: `call_1__ts1__${signature}` }),
  "9router": message({}, { id: `call_1_TSIG_${signature}` }),
};

describe.each(Object.entries(carriers))("%s", (_, wire) => {
  test("its signature is found and can be replaced", () => {
    expect(chat.read(wire).signatures).toEqual([signature]);
    expect(chat.read(chat.edit(wire, { kind: "dummy-signature" })).signatures).toEqual([dummySignature]);
  });

  test("standard fields keep the id and nothing else", () => {
    expect(chat.edit(wire, { kind: "unsign" })).toEqual(message({}, { id: wire.tool_calls[0].id }));
  });
});

test("an argument named signature is none", () => {
  expect(chat.read(message({}, {}, { arguments: { signature } })).signatures).toEqual([]);
});

test("damage changes exactly one byte", () => {
  const [before, after] = [signature, damage(signature)].map((text) => Buffer.from(text, "base64"));
  expect(after.toString("base64")).toBe(damage(signature));
  expect(after.filter((byte, at) => byte !== before[at])).toHaveLength(1);
});
