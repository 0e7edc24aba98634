import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { publish } from "../../src/cli/publish.ts";
import { exitCode } from "../../src/results/exit-code.ts";
import { scratch } from "../support/cli.ts";
import { onDay, read, readJson, result, runOf } from "./runs.ts";

async function webhook(status = 200) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push((await json(request)).text);
    response.writeHead(status).end("secret-path");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  return { posts, env: { CANARY_WEBHOOK_URL: `http://127.0.0.1:${server.address().port}/secret-path` } };
}

const caseOf = (out, provider) =>
  readJson(out, "history.json").cases.find(({ result }) => result.provider === provider);

test("a month of runs: regression, outage, recovery, a narrow run, a fix and a removal", async () => {
  const out = scratch();
  const { posts, env } = await webhook();
  const codes = { fail: "", change: "" };
  let today = 0;
  const days = async (count, statuses, more) => {
    for (let left = count; left > 0; left--) {
      const results = Object.entries(statuses).map(([provider, status]) => result(provider, status));
      const news = await publish(runOf(++today, results, more), out, env);
      for (const failOn of ["fail", "change"]) codes[failOn] += exitCode(results, news, failOn);
      expect(exitCode(results, news, "never")).toBe(0);
    }
  };
  const size = () => read(out, "history.json").length;

  await days(1, { steady: "pass", shaky: "pass" });
  const firstSize = size();
  await days(4, { steady: "pass", shaky: "pass" });
  expect(size()).toBe(firstSize);

  await days(5, { steady: "pass", shaky: "fail" });
  await days(3, { steady: "pass", shaky: "error" });
  await days(1, { steady: "pass", shaky: "inconclusive" });
  expect(caseOf(out, "shaky").verdicts.at(-1)).toMatchObject({ firstSeen: onDay(6), lastConfirmed: onDay(10) });
  expect(read(out, "findings/tool-order.md")).toMatch(
    /check on 2026-03-14 ended in inconclusive.*Old: not confirmed since[\s\S]*Paris=TOK222/,
  );
  expect(read(out, "site/badges/shaky.svg")).toContain("1 defect, worst critical, last seen 2026-03-10");

  await days(3, { steady: "pass", shaky: "fail" });
  expect(read(out, "findings/tool-order.md")).not.toContain("not confirmed");

  await days(2, { steady: "pass" }, { targets: ["steady", "shaky"].map((provider) => ({ provider, model: "m" })) });
  await days(1, { adhoc: "pass" }, { fromConfig: false });
  expect(readJson(out, "findings/tool-order.json").results.map(({ provider }) => provider)).toEqual([
    "shaky",
    "steady",
    "adhoc",
  ]);

  await days(8, { steady: "pass", shaky: "pass" });
  expect(existsSync(join(out, "findings/tool-order.md"))).toBe(false);
  expect(caseOf(out, "shaky").verdicts).toEqual([
    { status: "pass", outcome: "pairs-by-id", firstSeen: onDay(1), lastConfirmed: onDay(5) },
    {
      status: "fail",
      outcome: "swapped",
      defect: "tool-order",
      firstSeen: onDay(6),
      lastConfirmed: onDay(17),
      fixedAt: onDay(21),
    },
    { status: "pass", outcome: "pairs-by-id", firstSeen: onDay(21), lastConfirmed: onDay(28) },
  ]);
  const news = [
    "Regressed: tool-order on shaky / m is fail (swapped), was pass (pairs-by-id)",
    "Fixed: tool-order on shaky / m is pass (pairs-by-id), was fail (swapped)",
  ];
  const titles = [...read(out, "site/feed.xml").matchAll(/<entry>.*?<title>(.*?)<\/title><updated>(.*?)</g)];
  expect(titles.map((match) => match.slice(1))).toEqual([
    ["Fixed on shaky: Tool results are paired by position", onDay(21)],
    ["Regressed on shaky: Tool results are paired by position", onDay(6)],
  ]);

  await days(2, { steady: "pass" });
  expect(read(out, "index.md") + read(out, "site/index.html")).not.toMatch(/shaky|adhoc/);
  expect(posts).toEqual(news.map((line) => `canary: 1 change\n• ${line}`));
  expect(codes).toEqual({ fail: "000001111133301110000000000000", change: "000001000033300000001000000000" });
});

test.each([
  ["a first pass", [["pass"]], 0, 0],
  ["a first fail", [["fail"]], 1, 1],
  ["a first warn", [["warn"]], 1, 1],
  ["a first fail that was expected", [["fail", { expected: true }]], 0, 0],
  ["a regression that was expected", [["pass"], ["fail", { expected: true }]], 1, 0],
  ["an expected error", [["pass"], ["error", { expected: true }]], 0, 0],
  ["a first fail after an outage", [["error"], ["fail"]], 1, 1],
  ["a first pass after an outage", [["error"], ["pass"]], 0, 0],
  ["a check that was cut off", [["fail"], ["skipped"]], 0, 0],
  ["a check that another fault blocked", [["fail"], ["untestable", { blockedBy: "arguments" }]], 0, 0],
  ["a pass without --stream after a fail with it", [["fail", { streamed: true }], ["pass"]], 0, 0],
  ["a feature that went away", [["pass"], ["untestable", { outcome: "unsupported" }]], 1, 1],
  ["a model that chose otherwise", [["pass"], ["untestable"]], 0, 0],
  ["another defect", [["fail"], ["fail", { outcome: "order-rejected", defect: "tool-order-refused" }]], 1, 1],
])("%s: changes, and the exit code under --fail-on change", async (_, steps, count, code) => {
  const out = scratch();
  let seen;
  for (const [day, [status, more]] of steps.entries()) {
    const results = [result("a", status, more)];
    const news = await publish(runOf(day + 1, results), out, {});
    seen = [news.changes.length, exitCode(results, news, "change")];
  }
  expect(seen).toEqual([count, code]);
});

test("a slow run that ends after a newer one undoes nothing", async () => {
  const out = scratch();
  await publish(runOf(2, [result("a", "pass"), result("new", "pass")]), out, {});
  expect((await publish(runOf(1, [result("a", "fail")]), out, {})).changes).toEqual([]);
  expect(readJson(out, "site/results.json").results.map(({ status }) => status)).toEqual(["pass", "pass"]);
});

test("neither a simulated run nor a single shard posts to the webhook", async () => {
  const { posts, env } = await webhook();
  for (const more of [{ simulated: true }, { shard: { index: 1, count: 2 } }])
    expect((await publish(runOf(1, [result("a", "fail")], more), scratch(), env)).changes).toHaveLength(1);
  expect(posts).toEqual([]);
});

test("a name cannot ping a channel or make a link", async () => {
  const { posts, env } = await webhook();
  await publish(runOf(1, [result("<!channel> @here", "fail", { model: "<https://x.example|y>\nz" })]), scratch(), env);
  expect(posts[0]).toContain("&lt;!channel&gt; @\u2060here / &lt;https://x.example|y&gt; z");
});

test("a failing webhook or job summary is a warning that keeps the URL secret", async () => {
  const warn = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { env } = await webhook(500);
  for (const broken of [env, { CANARY_WEBHOOK_URL: "secret-path" }, { GITHUB_STEP_SUMMARY: scratch() }])
    await publish(runOf(1, [result("a", "fail")]), scratch(), broken);
  expect(warn.mock.calls.flat()).toEqual([
    "canary: warning: the post to CANARY_WEBHOOK_URL failed: HTTP 500",
    "canary: warning: the post to CANARY_WEBHOOK_URL failed: it is not an http or https URL",
    expect.stringContaining("the job summary was not written: EISDIR"),
  ]);
});
