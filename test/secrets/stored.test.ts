import { expect, test } from "vitest";
import { storedScrubber } from "../../src/secrets/stored.ts";

const path = "Zq7Lm2Xp9Vb81tRw";
const hidden = "Hs6YcK4dQ2wE8rT5";
const entry = {
  baseUrl: `http://127.0.0.1:1/t/${path}/v1?api-version=1&auth=hunter`,
  apiKeyEnv: ["KEY"],
  headers: { "x-portkey-provider": "google", "x-odd": "it's-odd-9", "x-default": "${T:-fallen}" },
  body: { api_keys: ["listed"], top_p: 0.9 },
  models: ["google/gemma-4"],
};
const signature = "CiQB/Zq0Lm2Xp9Vb8/1tRwK4dHs6Yc+Q==";
const trial = {
  request: JSON.stringify({ ...entry.body, model: "google/gemma-4", signature }),
  curl: String.raw`curl -sS 'http://127.0.0.1:1/t/${path}/v1/chat/completions?api-version=1&auth=hunter' -H "authorization: Bearer ${"${KEY}"}" -H 'x-portkey-provider: google' -H 'x-odd: it'\''s-odd-9' -H "x-default: ${"${T:-fallen}"}"`,
  reply: JSON.stringify({
    signature,
    seen: { "x-default": "from-variable", "x-odd": "it's-odd-9", url: `/${hidden}/v1/chat/completions?k=${hidden}` },
  }),
};
const target = { provider: "lab", model: "google/gemma-4" };
const stored = [
  { ...target, status: "fail", summary: "7 of 7 swapped.", evidence: { trial, setup: { lab: entry } } },
  { ...target, status: "error", summary: `HTTP 404, no route ${hidden} for it's-odd-9. Check baseUrl.` },
];
const scrubbed = stored.map(storedScrubber(stored));

test("a result of version 1 loses its secrets, with no config at hand", () => {
  expect(JSON.stringify(scrubbed)).not.toMatch(
    new RegExp(`${path}|${hidden}|hunter|odd-9|fallen|from-variable|listed`),
  );
  expect(scrubbed[1].summary).toBe("HTTP 404, no route [redacted] for [redacted]. Check baseUrl.");
});

test("and keeps the rest, with placeholders", () => {
  const { trial, setup } = scrubbed[0].evidence;
  const body = { api_keys: ["${CANARY_SECRET_LAB_BODY_API_KEYS_0}"], top_p: 0.9 };
  expect(JSON.parse(trial.request)).toEqual({ ...body, model: "google/gemma-4", signature });
  expect(JSON.parse(trial.reply).signature).toBe(signature);
  expect(setup.lab).toMatchObject({ body, headers: { "x-portkey-provider": "google", "x-default": "${T}" } });
  expect(trial.curl).toBe(
    'curl -sS "http://127.0.0.1:1/t/${CANARY_SECRET_LAB_PATH_2}/v1/chat/completions?api-version=1&auth=${CANARY_SECRET_LAB_QUERY_AUTH}"' +
      ' -H "authorization: Bearer ${KEY}" -H \'x-portkey-provider: google\' -H "x-odd: ${CANARY_SECRET_LAB_X_ODD}" -H "x-default: ${T}"',
  );
});

test("a second pass changes nothing", () => expect(scrubbed.map(storedScrubber(scrubbed))).toEqual(scrubbed));
