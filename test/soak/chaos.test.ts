import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Random } from "../../src/simulator/random.ts";
import { canary, files, project } from "../support/cli.ts";
import { signingModels, simulate } from "../support/probing.ts";
import { forward, reply, serve } from "../support/servers.ts";

const key = "sk-soak-7Hq2Lm9Xv41PzR6w";

/** Each takes the true reply's bytes and a place within them. */
const mishaps = {
  reset: (response) => response.destroy(),
  stall: () => {},
  "stall in the body": (response, bytes, at) => response.write(bytes.subarray(0, at)),
  "broken off": (response, bytes, at) => response.write(bytes.subarray(0, at), () => response.destroy()),
  "ended early": (response, bytes, at) => response.end(bytes.subarray(0, at)),
  "ended between events": (response, bytes, at) => response.end(bytes.subarray(0, bytes.lastIndexOf("\n\n", at) + 2)),
  "bad UTF-8": (response, bytes, at) =>
    response.end(Buffer.concat([bytes.subarray(0, at), Buffer.of(0xff), bytes.subarray(at)])),
};

const storms = [
  (response) => reply(response, 429, { error: { message: `Slow down, ${key}` } }, { "retry-after": "0.02" }),
  (response) => reply(response, 500, { error: { message: `Failed for ${key}` } }, { "retry-after": "0.02" }),
  (response) => reply(response, 502, `<html><title>${key}</title>`),
  (response) => reply(response, 503, encodeURIComponent(`Bearer ${key}`), { "retry-after": "0.02" }),
];

/** About one request in twelve meets a mishap, and as many again fall into a storm of up to 40. */
function chaos(upstream, seed, met) {
  const random = new Random(seed);
  const pick = (list) => list[Math.floor(random.next() * list.length)];
  let storm = { left: 0 };
  return serve(async (sent, response) => {
    if (storm.left === 0 && random.chance(0.004)) storm = { left: Math.ceil(random.next() * 40), answer: pick(storms) };
    if (storm.left > 0) {
      storm.left--;
      met.add("storm");
      return storm.answer(response);
    }
    const [mishap, place] = [random.chance(0.08) && pick(Object.keys(mishaps)), random.next()];
    const { status, bytes } = await forward(sent, upstream);
    if (!mishap) return reply(response, status, bytes);
    met.add(mishap);
    response.statusCode = status;
    mishaps[mishap](response, bytes, Math.floor(place * bytes.length));
  });
}

test("10,000 requests through a faulty network give no crash, hang, accusation or leak", async () => {
  const upstream = await simulate();
  const met = new Set();
  const providers = {};
  for (let copy = 0; copy < 23; copy++) {
    for (const [dialect, models] of Object.entries(signingModels)) {
      const { baseUrl } = await chaos(upstream, Object.keys(providers).length, met);
      providers[`${dialect}-${copy}`] = { dialect, baseUrl, models, apiKeyEnv: "KEY", timeout: 3 };
    }
  }
  const cwd = project(providers);

  const { code, stdout, stderr } = await canary(["probe", "--json"], { cwd, env: { KEY: key } });
  const { usage, results } = JSON.parse(stdout);
  expect([0, 3]).toContain(code);
  expect(usage.requests).toBeGreaterThanOrEqual(10_000);
  expect(met.size).toBe(Object.keys(mishaps).length + 1);

  const accusations = results.filter(
    ({ status, outcome }) => status === "fail" || (status === "warn" && outcome !== "echo-required"),
  );
  expect(accusations.map(({ provider, probe, summary }) => [provider, probe, summary])).toEqual([]);
  expect(results.filter(({ outcome }) => outcome === "probe-crashed")).toEqual([]);
  expect(results.filter(({ status }) => status === "pass").length).toBeGreaterThan(results.length / 2);

  const written = files(cwd).map((path) => readFileSync(path, "utf8"));
  expect([stdout, stderr, ...written].filter((text) => text.includes(key.slice(8)))).toEqual([]);
});
