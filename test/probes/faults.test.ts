import { describe, expect, test } from "vitest";
import { builtInProbes } from "../../probes/index.ts";
import { runProbes } from "../../src/index.ts";
import { eventBreaches, fieldBreaches } from "../../src/kit.ts";
import { faults } from "../../src/simulator/index.ts";
import { allDialects, probe, signingModels, simulate, verdicts } from "../support/probing.ts";

const [chat, responses, gemini, anthropic, converse, interactions] = allDialects;
const withIds = [chat, responses, anthropic, converse, interactions];
const withStopReason = [chat, anthropic, converse, interactions];
const withImages = allDialects.filter((dialect) => dialect !== chat);
const pairing = (outcome) =>
  ["tool-order", "tool-order-rotated", "tool-order-scripted"].map((id) => `${id} ${outcome}`);

/** Each fault, the findings that it must give and no others, and the dialects that it exists in. */
const table = {
  "pair-by-position": [pairing("swapped")],
  "ignore-ids": [pairing("swapped")],
  "reject-order": [pairing("order-rejected")],
  "drop-unordered-results": [pairing("scrambled")],
  "no-call-ids": [pairing("positional-by-design"), [gemini]],
  "single-call": [["parallel-calls single-call"]],
  "strip-signatures": [["signature-replay stripped"]],
  "strip-streamed-signatures": [["signature-replay stripped"]],
  "reject-own-signatures": [["signature-replay rejected"]],
  "split-routes": [["signature-replay rejected"]],
  "tolerate-missing-signatures": [["signature-missing tolerated"], [gemini]],
  "require-all-signatures": [["signature-optional over-strict"]],
  "unchecked-signatures": [["signature-corrupt unchecked"]],
  "bind-to-conversation": [["signature-cross-conversation rejected"]],
  "mixed-up-store": [["signature-store mixed-up"], [chat, gemini]],
  "last-signature-store": [["signature-store mixed-up"], [chat, gemini]],
  "single-use-store": [["signature-replay single-use"], [chat, gemini]],
  "trim-arguments": [["arguments altered"]],
  "coerce-arguments": [["arguments suspected"]],
  "cut-arguments-at-tag": [["arguments suspected"]],
  "round-arguments": [["arguments rounded"]],
  "mangle-streamed-unicode": [["arguments altered"]],
  "drop-tools": [["tool-definitions tools-lost"]],
  "drop-parameters": [["tool-definitions parameters-lost"]],
  "drop-system-prompt": [["system-prompt dropped"]],
  "drop-earlier-calls": [["earlier-calls dropped"]],
  "drop-parallel-calls": [["earlier-calls one-dropped"]],
  "drop-calls-beside-text": [["earlier-calls dropped-beside-text"]],
  "collapse-calls": [["earlier-calls one-dropped"]],
  "drop-signed-reasoning": [["signature-corrupt dropped"], [anthropic, converse]],
  "drop-textless-reasoning": [["signature-corrupt dropped"], [anthropic, converse], "claude-opus-5"],
  "withhold-reasoning": [["reasoning-replay not-forwarded"], [chat], "deepseek-v4-pro"],
  "ignore-token-cap": [["cutoff cap-ignored"]],
  "crash-streams": [["stream-crash server-error"]],
  "cut-stream": [["stream-crash broken"]],
  "crash-on-tool-choice": [["request-crash server-error"], [chat]],
  "wrap-option-refusal": [["request-crash wrapped-refusal"], [chat]],
  "empty-answers": [["request-crash broken"], [chat]],
  "drop-results": [["tool-result dropped"]],
  "drop-result-parts": [["tool-result part-lost"], withIds],
  "drop-error-flag": [["tool-result flag-lost"], [anthropic, interactions]],
  "drop-reasoning": [["reasoning-replay dropped"], [chat, responses, anthropic, converse], "deepseek-v4-pro"],
  "flatten-schema": [["tool-schema construct-lost"]],
  "drop-schema-refs": [["tool-schema construct-lost"]],
  "drop-schema-keywords": [["tool-schema construct-lost"]],
  "force-strict": [["tool-schema strict-forced"], [chat]],
  "rename-tools": [["tool-schema renamed"]],
  "drop-sibling-text": [["sibling-text dropped"]],
  "drop-text-beside-results": [["sibling-text dropped"], [gemini, anthropic, converse]],
  "truncate-input": [["long-input truncated"]],
  "dedupe-results": [["long-input shortened"]],
  "dedent-results": [["long-input shortened"]],
  "strip-result-comments": [["long-input truncated"]],
  "sample-result-lists": [["long-input truncated"]],
  "echo-later-calls": [["later-call values-as-text"]],
  "lose-later-calls": [["later-call call-lost"]],
  "garble-later-calls": [["later-call call-garbled"]],
  "repeat-later-calls": [["later-call call-repeated"]],
  "drop-result-images": [["result-image dropped"], withImages],
  "stringify-result-images": [["result-image as-text"], withImages],
  "blur-result-images": [["result-image unseen"], [responses]],
  "crash-on-result-images": [["result-image crashed"], [responses]],
  "freeform-as-function": [["freeform-tool as-function"], [responses]],
  "wrap-freeform-input": [["freeform-tool wrapped"], [responses]],
  "lose-freeform-input": [["freeform-tool input-lost"], [responses]],
  "drop-freeform-tools": [["freeform-tool tool-dropped"], [responses]],
  "drop-freeform-results": [["freeform-tool result-lost"], [responses]],
  "reject-freeform-calls": [["freeform-tool replay-rejected"], [responses]],
  "uncleaned-schemas": [["schema-keywords refused"]],
  "unsupported-keywords": [["schema-keywords refused-openly"]],
  "drop-schema-const": [["schema-keywords const-lost"]],
  "drop-versioned-schemas": [["schema-keywords schema-lost"]],
  // Interactions has one system text, so there is no second one to lose.
  "drop-system": [["system-messages dropped"], [chat, responses, gemini, anthropic, converse]],
  "ignore-tool-choice": [["tool-choice ignored"]],
  "ignore-parallel-switch": [["tool-choice ignored"], [chat, responses, anthropic], "open-model"],
  "json-format-disables-tools": [["tool-choice tools-disabled"], [chat, responses, gemini, interactions]],
  "hide-cutoff": [["cutoff disguised"]],
  "garble-history-calls": [["call-chain garbled"], [chat, responses]],
  "stale-cache": [["response-cache stale"]],
  "shared-stream-index": [["stream-assembly shared-index"], withIds],
  "no-stream-index": [["stream-assembly missing-index"], withIds],
  "lose-streamed-arguments": [["stream-assembly arguments-lost"], withStopReason],
  "double-streamed-arguments": [["stream-assembly arguments-garbled"], withStopReason],
  "repeat-stream-starts": [["stream-assembly repeated-start"], [responses, anthropic, converse]],
  "orphan-stream-deltas": [["stream-assembly orphan-delta"], [anthropic]],
  "lose-streamed-calls": [["stream-assembly calls-lost"]],
  "wrong-finish-reason": [["finish-reason stop-with-calls"], withStopReason],
  "no-finish-reason": [["finish-reason missing"], withStopReason],
  "phantom-finish-reason": [["finish-reason calls-without-call"], withStopReason],
  "empty-call-ids": [["call-ids empty"], withIds],
  "duplicate-call-ids": [["call-ids duplicate"]],
  "reused-call-ids": [["call-ids reused"]],
  "long-call-ids": [["call-ids too-long"]],
  "odd-call-ids": [["call-ids odd-characters"]],
  "reject-own-ids": [["call-ids refused"]],
  "drop-no-argument-calls": [["no-arguments call-lost"]],
  "empty-argument-string": [["no-arguments empty-string"], [chat, responses]],
  "reject-empty-arguments": [["no-arguments replay-rejected"], [chat, responses]],
  "leak-markup": [["markup-leak leaked"]],
  "leak-markup-always": [["markup-leak unparsed"]],
  "markup-debris": [["markup-leak unparsed"]],
  "cross-streams": [["concurrent-streams disturbed"]],
  "reject-parallel-results": [["valid-history refused"]],
  "reject-replays": [["valid-history refused"], allDialects, "open-model"],
  "collapse-results": [["valid-history result-lost"]],
  "reject-null-content": [["valid-history refused"], [chat]],
  "reject-ref-in-result": [["valid-history refused"]],
  "reject-empty-result": [["valid-history refused"], [chat, responses, gemini, anthropic, interactions]],
  "forget-stored-response": [["stored-response forgotten"], [responses, interactions]],
  "lose-stored-responses": [["stored-response not-found"], [responses, interactions]],
};

/** Faults that change a verdict without being a finding. */
const harmless = {
  "reject-foreign-ids": ["tool-order-scripted", "untestable replay-refused"],
  "reject-dummy-signatures": ["tool-order-scripted", "untestable replay-refused", [chat, gemini]],
  "require-signatures": ["signature-missing", "pass enforced", [responses, anthropic, converse, interactions]],
  "managed-signatures": ["signature-replay", "pass gateway-managed", [chat, gemini]],
  "no-vision": ["result-image", "inconclusive weak-model", withImages],
  "reject-images": ["result-image", "untestable unsupported", [anthropic]],
  "small-context": ["long-input", "pass refused-openly"],
  "reject-late-system": ["system-messages:late", "untestable unsupported", [chat, responses]],
  "no-stored-responses": ["stored-response", "untestable unsupported", [responses, interactions]],
};

/** Google's compatible endpoint, which the simulator follows, does ask clients to echo a field. */
const asAtGoogle = "signature-missing echo-required";

function findings({ results }) {
  const found = results.filter(({ status }) => ["fail", "warn", "error"].includes(status));
  return [...new Set(found.map(({ probe, outcome }) => `${probe} ${outcome}`))].filter((each) => each !== asAtGoogle);
}

const run = async (dialect, faultNames, options, entry) =>
  probe({ dialect, baseUrl: await simulate(...faultNames), models: signingModels[dialect], ...entry }, options);

describe.each(Object.entries(table))("%s", (fault, [expected, dialects = allDialects, models]) => {
  // The whole catalogue runs in one dialect, to show that nothing else trips. Elsewhere the tripped probes do.
  test.each(dialects)("%s", async (dialect) => {
    const selection = dialect === dialects[0] ? {} : { probe: expected.map((finding) => finding.split(" ")[0]) };
    const result = await run(dialect, [fault], selection, models && { models });
    expect(findings(result)).toEqual(expected);
    expect(result.defects.filter(({ id }) => id !== "signature-echo-required")).toHaveLength(1);
    expect(result.results.filter(({ status, evidence }) => status === "fail" && !evidence)).toEqual([]);
  });
});

describe.each(Object.entries(harmless))("%s", (fault, [name, verdict, dialects = allDialects]) => {
  test.each(dialects)("%s", async (dialect) => {
    const result = await run(dialect, [fault], { probe: [name] });
    expect(verdicts(result)[name]).toMatch(verdict);
  });
});

describe.each(allDialects)("%s", (dialect) => {
  test.each([false, true])("the conforming simulator gives no finding (--stream: %s)", async (stream) => {
    const result = await run(dialect, [], { stream });
    expect(findings(result)).toEqual([]);
    expect(verdicts(result, ["inconclusive"])).toEqual({});
    expect(result.usage.requests).toBeLessThanOrEqual(120);
    const missing = { [chat]: "warn echo-required", [gemini]: "pass enforced" }[dialect] ?? "pass optional";
    expect(verdicts(result)).toMatchObject({
      "tool-order": "pass pairs-by-id",
      "signature-replay": "pass accepted",
      "signature-missing": missing,
      "signature-optional": "pass accepted",
      "signature-corrupt": "pass rejected",
    });
  });

  test("a model that does not sign is unsigned", async () => {
    const result = await run(dialect, [], { probe: ["signature"] }, { models: "gemma-4-31b" });
    expect(new Set(Object.values(verdicts(result)))).toEqual(
      new Set(["untestable unsigned", "skipped not-configured"]),
    );
  });

  test("a chatty model is read as well as a plain one", async () => {
    expect(verdicts(await run(dialect, ["chatty-model"]), ["fail", "inconclusive"])).toEqual({});
  });

  // One request at a time, so that the seeded noise falls the same way on every run.
  test.each(["weak-model", "guessing-model", "no-tool-calls"])("%s is never a fail", async (fault) => {
    const result = await run(dialect, [fault], {}, { concurrency: 1 });
    expect(verdicts(result, ["fail", "error"])).toEqual({});
    expect(verdicts(result, ["inconclusive"])).not.toEqual({});
  });

  test.each([
    ["bind-to-model", "signature-cross-model"],
    ["bind-to-key", "signature-cross-key"],
    ["bind-to-route", "signature-cross-route"],
  ])("%s trips %s alone", async (fault, tripped) => {
    const models = [signingModels[dialect], `${signingModels[dialect]}-next`];
    const [own, other] = await Promise.all([simulate(fault), simulate(fault)]);
    const providers = {
      lab: { dialect, baseUrl: own, models, apiKeyEnv: ["ONE", "TWO"], failoverTo: "spare" },
      spare: { dialect, baseUrl: other, models, apiKeyEnv: "ONE" },
    };
    const env = { ONE: "first-key", TWO: "second-key" };
    const result = await runProbes({ providers, env, provider: ["lab"], model: [models[0]], probe: ["signature"] });
    const crossing = result.results.filter(({ probe }) => probe.startsWith("signature-cross"));
    expect(crossing.map(({ outcome }) => outcome)).toEqual(
      crossing.map(({ probe }) => (probe === tripped ? "rejected" : "accepted")),
    );

    const remedies = (variant) =>
      crossing
        .find((each) => each.probe === tripped && each.variant === variant)
        .remedies.map(({ id, worked }) => `${id} ${worked}`);
    const dummy = [chat, gemini].includes(dialect) ? ["dummy-signature true"] : [];
    expect(remedies(undefined)).toEqual(["resend false", ...dummy, "new-conversation true"]);
    expect(remedies("earlier-turn")).toEqual([
      "resend false",
      "strip-earlier-signatures true",
      ...dummy,
      "new-conversation true",
    ]);
  });
});

test("the tables cover every fault, and every finding but those that have tests of their own", () => {
  const elsewhere =
    /^(bind-to-(model|key|route)|\w+-model|no-tool-calls|bad-key|no-quota|rate-limit|chat-only|refuse-.*)$/;
  expect(Object.keys(faults).filter((name) => !(name in table || name in harmless || elsewhere.test(name)))).toEqual(
    [],
  );
  const tripped = Object.values(table).flatMap(([expected]) => expected);
  // test/upstream has the outcomes of the probes that read relays.
  const possible = builtInProbes
    .filter(({ readsRelays }) => !readsRelays)
    .flatMap(({ id, outcomes }) =>
      Object.keys(outcomes)
        .filter((outcome) => outcomes[outcome].status !== "pass")
        .map((outcome) => `${id} ${outcome}`),
    );
  // test/shapes has a table of its own for these.
  const isBreach = (finding) => finding.split(" ")[1] in { ...eventBreaches, ...fieldBreaches };
  expect(possible.filter((finding) => !tripped.includes(finding) && !isBreach(finding))).toEqual([
    asAtGoogle,
    "signature-corrupt wrapped",
    "signature-cross-model rejected",
    "signature-cross-key rejected",
    "signature-cross-route rejected",
    "request-crash silent",
    "reasoning-replay discarded",
    "schema-keywords documented",
    "tool-choice documented",
    "stream-assembly documented",
    "reply-shape documented",
    "no-arguments null-arguments",
    "stored-response documented",
    "stored-response id-changed",
  ]);
});
