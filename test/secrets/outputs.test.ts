import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runProbes } from "../../src/index.ts";
import { canary, files, project, scratch } from "../support/cli.ts";
import { simulate } from "../support/probing.ts";
import { forward, relay, reply, serve } from "../support/servers.ts";
import { everyPlace, places } from "./places.ts";

/** Swaps results and repeats each request in its reply. The model "absent" gets a 404 that does so too. */
async function echoing() {
  const upstream = await simulate("pair-by-position");
  return serve(async (sent, response) => {
    const { messages, tools, ...settings } = sent.body;
    const echo = { url: sent.url, headers: sent.headers, settings };
    if (sent.body.model === "absent") {
      const [headers, body] = [JSON.stringify(sent.headers), JSON.stringify(settings)];
      return reply(response, 404, { error: { message: `Cannot POST ${sent.url} with ${headers} ${body}` } });
    }
    const { status, bytes } = await forward({ ...sent, url: "/v1/chat/completions" }, upstream);
    reply(response, status, { ...JSON.parse(String(bytes)), echo });
  });
}

const ofUnits = (units, minLength, maxLength) => fc.string({ unit: fc.constantFrom(...units), minLength, maxLength });
const alphanumerics = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz0123456789";
const secretValue = fc.oneof(
  ofUnits(alphanumerics, 16, 40).map((text) => `q7${text}`),
  ofUnits("0123456789abcdef", 32, 32),
  fc.uuid(),
);
const secretValues = fc
  .noBias(fc.uniqueArray(secretValue, { minLength: places.length, maxLength: places.length }))
  .map((values) => Object.fromEntries(places.map((place, at) => [place, values[at]])));
const leaked = (secrets, text) => Object.keys(secrets).filter((place) => text.includes(secrets[place].slice(2, 14)));

test("no result holds a secret, wherever the config had it, and the verdicts stay", async () => {
  const { origin } = await echoing();
  const property = fc.asyncProperty(secretValues, async (secrets) => {
    const run = await runProbes({ ...everyPlace(origin, secrets), probe: ["tool-order"] });
    expect(run.results.map(({ status }) => status)).toEqual(["fail", "error", "fail", "error"]);
    expect(leaked(secrets, JSON.stringify(run))).toEqual([]);
  });
  await fc.assert(property, { seed: 10, numRuns: 12, endOnFailure: true });
});

describe("a run with a secret in every place", () => {
  const [secrets] = fc.sample(secretValues, { seed: 11, numRuns: 1 });

  async function ran() {
    const [server, hook] = [await echoing(), await serve((_, response) => reply(response, 200, "ok"))];
    const { providers, env } = everyPlace(server.origin, secrets);
    const cwd = project(providers);
    const outputs = { CANARY_WEBHOOK_URL: hook.origin, GITHUB_STEP_SUMMARY: join(cwd, "reports", "job.md") };
    const probe = (...args) =>
      canary(["probe", "--probe", "tool-order", ...args], { cwd, env: { ...env, ...outputs } });
    return { server, hook, cwd, env, probe, printed: await probe() };
  }

  test("prints, writes and posts none, and keeps what is harmless", async () => {
    const { hook, cwd, probe, printed } = await ran();
    const written = files(join(cwd, "reports")).map((path) => path + readFileSync(path, "utf8"));
    const all = JSON.stringify([printed, await probe("--dry-run"), hook.seen, written]);
    expect([printed.code, hook.seen.length]).toEqual([1, 1]);
    expect(leaked(secrets, all)).toEqual([]);
    for (const kept of ["x-portkey-provider: google", "api-version=2026-01-01", "google/gemma-4", "deepinfra"])
      expect(all).toContain(kept);
  });

  test("can be reproduced once the variables are set", async () => {
    const { server, cwd, env } = await ran();
    const sentBy = (provider) =>
      server.seen.findLast(({ url, body }) => url.startsWith(`/${provider}/`) && body.model !== "absent");
    const settings = ({ url, headers, body: { messages, tools, ...body } }) => ({
      url,
      body,
      headers: Object.entries(headers)
        .filter(([name, value]) => name.startsWith("x-") || value.startsWith("Bearer"))
        .sort(),
    });
    const { headers, body } = sentBy("typed");
    const values = {
      PATH_2: secrets.path,
      QUERY_ODD: secrets.query,
      QUERY_3: secrets.bareQuery,
      X_ODD: secrets.header,
      X_CONFIG: headers["x-config"],
      BODY_API_KEYS_0: secrets.list,
      BODY_CREDENTIALS_LOGIN_PIN: body.credentials.login.pin,
      BODY_CALLBACK: body.callback,
      BODY_METADATA_ODD: secrets.oddField,
    };
    const named = Object.entries(values).map(([place, value]) => [`CANARY_SECRET_TYPED_${place}`, value]);
    const set = { ...env, ...Object.fromEntries(named), UNSET: secrets.fallback };

    for (const provider of ["typed", "hidden"]) {
      const original = settings(sentBy(provider));
      const script = files(join(cwd, "reports/repro")).find(
        (path) => path.includes(`/${provider}-`) && path.endsWith("curl.sh"),
      );
      const before = server.seen.length;
      await promisify(execFile)("/bin/sh", [script], { env: { ...set, PATH: process.env.PATH } });
      expect(server.seen.slice(before).map(settings)).toEqual([original, original]);

      const replayed = await canary(["replay", script], { cwd: scratch(), env: set });
      expect(replayed).toMatchObject({ code: 1, stderr: "" });
      expect(settings(server.seen.at(-1))).toEqual(original);
      if (provider !== "typed") continue;
      const unset = await canary(["replay", script], { cwd: scratch(), env });
      expect(unset).toMatchObject({ code: 2, stderr: expect.stringContaining("CANARY_SECRET_TYPED_BODY_CALLBACK") });
    }
  });
});

test("a reply cannot make curl.sh send a variable", async () => {
  const upstream = await simulate("pair-by-position");
  const { baseUrl } = await serve(async (sent, response) => {
    const { bytes } = await forward(sent, upstream);
    reply(
      response,
      200,
      String(bytes).replace('"content":null', () => '"content":"${CANARY_SECRET_OTHER_KEY}"'),
    );
  });
  const lab = { baseUrl, models: "m", body: { api_key: "k" } };
  const { results } = await runProbes({ providers: { lab }, env: {}, probe: ["tool-order"] });
  const { request } = results[0].evidence.trial;
  expect(request.match(/\$\{\w+\}/g)).toEqual(["${CANARY_SECRET_LAB_BODY_API_KEY}"]);
  expect(JSON.parse(request).messages[1].content).toBe("${CANARY_SECRET_OTHER_KEY}");
});

test("a model with an account in its name is replayed once the account is set", async () => {
  const upstream = await simulate("pair-by-position");
  const { baseUrl, seen } = await serve((sent, response) => relay(sent, response, upstream));
  const models = ["111111111111", "222222222222"].map((account) => `arn:aws:bedrock:us-east-1:${account}:model/m`);
  const cwd = project({ lab: { baseUrl, models } });
  await canary(["probe", "--probe", "tool-order"], { cwd });
  const written = files(join(cwd, "reports")).map((path) => readFileSync(path, "utf8"));
  expect(written.join()).not.toMatch(/1{12}|2{12}/);

  const replay = (env) => canary(["replay", join(cwd, "reports/repro"), "--model", models[1]], { cwd: scratch(), env });
  const [variable] = /CANARY_SECRET_ACCOUNT_\w+/.exec((await replay({})).stderr);
  seen.length = 0;
  expect((await replay({ [variable]: "222222222222" })).code).toBe(1);
  expect(new Set(seen.map(({ body }) => body.model))).toEqual(new Set([models[1]]));
});

test("replay sends a key to one host", async () => {
  const upstream = await simulate("pair-by-position");
  const [one, two] = await Promise.all([1, 2].map(() => serve((sent, response) => relay(sent, response, upstream))));
  const cwd = project({
    one: { baseUrl: one.baseUrl, models: ["a", "b"] },
    two: { baseUrl: two.baseUrl, models: "a" },
  });
  await canary(["probe", "--probe", "tool-order"], { cwd });
  one.seen.length = two.seen.length = 0;
  const replay = (...args) =>
    canary(["replay", "reports/findings/tool-order.json", "--api-key-env", "K", ...args], {
      cwd,
      env: { K: "the-key" },
    });

  expect(await replay()).toMatchObject({ code: 2, stderr: expect.stringContaining("--provider") });
  expect(await replay("--provider", "twp")).toMatchObject({ code: 2, stderr: expect.stringContaining('"two"') });
  expect([one.seen, two.seen]).toEqual([[], []]);
  const { stdout } = await replay("--provider", "one", "--model", "b", "--json");
  expect(JSON.parse(stdout).results).toMatchObject([{ provider: "one", model: "b", holds: true }]);
  expect([one.seen[0].headers.authorization, two.seen]).toEqual(["Bearer the-key", []]);
});

test.each([
  [["--api-key=KEY"], {}],
  [["--base-url", "http://127.0.0.1:1/v1", "--model", "m", "--dialect", "KEY"], {}],
  [[], { auth: "Bearer KEY" }],
  [[], { headers: { "Authorization: Bearer KEY": "" } }],
  [[], { baseUrl: "${URL:-127.0.0.1/KEY/v1}" }],
])("a mistake in %j %j is not quoted with its key", async (args, entry) => {
  const withKey = (value) => JSON.parse(JSON.stringify(value).replace("KEY", "Zq7Lm2Xp9Vb81tRwK4dH"));
  const cwd = project({ lab: { baseUrl: "http://127.0.0.1:1/v1", models: "m", ...withKey(entry) } });
  const { code, stderr } = await canary(["probe", ...withKey(args)], { cwd });
  expect([code, stderr.includes("Zq7Lm2")]).toEqual([2, false]);
});
