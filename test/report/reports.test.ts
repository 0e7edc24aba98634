import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { publish } from "../../src/cli/publish.ts";
import { block, prose, table, text } from "../../src/report/markdown-syntax.ts";
import { slug } from "../../src/report/paths.ts";
import { commandsFor } from "../../src/report/repro.ts";
import { terminalReport } from "../../src/report/terminal.ts";
import { oneLine } from "../../src/text.ts";
import { contents, onDay, read, readJson, result, runOf, runSaying } from "../results/runs.ts";
import { scratch } from "../support/cli.ts";

async function published(run) {
  const out = join(scratch(), "reports");
  await publish(run, out, { GITHUB_STEP_SUMMARY: join(out, "summary.md") });
  return out;
}

test("a finding states the fault, the evidence, every provider, the cause and the remedies", async () => {
  const unhelped = { remedies: [{ id: "sort-results", worked: false, advice: "Send results in call order." }] };
  const results = [
    result("good", "pass"),
    result("idless", "warn", unhelped),
    result("bad", "fail"),
    result("down", "error"),
  ];
  const page = read(await published(runOf(1, results)), "findings/tool-order.md");
  expect(page).toMatch(/^# Tool results are paired by position\n/);
  for (const part of [
    "**Severity:** critical",
    "**Affected:** 2 of 3 targets tested: bad, idless (warn)",
    "- **Expected:** Paris=PAR111, Tokyo=TOK222\n- **Actual:** Paris=TOK222, Tokyo=PAR111",
    "| good / m | pass: pairs-by-id |",
    "| down / m | error: unreachable |",
    "The server or the model ignores the ids. (bad, idless)",
    "Worked on bad / m. Did not work on idless / m.",
    "canary replay reports/repro/tool-order/bad-m_",
  ])
    expect(page).toContain(part);
});

test("findings are ordered by severity, and a warn is low", async () => {
  const out = await published(runOf(1, [result("a", "warn"), result("a", "fail", { probe: "arguments" })]));
  expect(read(out, "index.md").match(/^\| (critical|low) .*?\.md\)/gm)).toEqual([
    "| critical | [Tool results are paired by position](findings/arguments.md)",
    "| low | [Calls carry no ids](findings/tool-order.md)",
  ]);
});

test("a provider with no verdict does not get a passing badge", async () => {
  const out = await published(runOf(1, [result("down", "error")]));
  expect(read(out, "site/badges/down.svg")).toContain("not measured");
});

test("JUnit is red only for what was not expected", async () => {
  const results = ["pass", "warn", "fail", "error", "inconclusive"].map((status) =>
    result("a", status, { variant: status }),
  );
  const out = await published(runOf(1, [...results, result("a", "fail", { expected: true })]));
  expect(read(out, "junit.xml")).toContain('<testsuites name="canary" tests="6" failures="1" errors="1" skipped="2">');
  expect(read(out, "junit.xml")).toContain('name="tool-order (fail)"><failure message="fail: swapped.');
});

test("a simulated run is marked so in every file but raw bodies and site assets", async () => {
  const out = await published(runOf(1, [result("a", "fail")], { simulated: true }));
  const unmarked = Object.entries(contents(out)).filter(([, text]) => !/simulated(?!": false)/i.test(text));
  const exempt = /(request\.json|twin\.json|reply\.txt|style\.css|icon\.svg|\.js|\.canary-files)$/;
  expect(unmarked.map(([path]) => path).filter((path) => !exempt.test(path))).toEqual([]);
});

test.each([
  [
    { simulatedPeer: "upstream" },
    /simulated upstream|"simulatedPeer": ?"upstream"/i,
    /\.(md|html|xml|svg|sh)$|(results|order|repro)\.json/,
  ],
  [{ interrupted: true }, /interrupted(?!": false)/i, /\.(md|html|xml|svg)$|(results|order)\.json/],
])("every report says that its run had %o", async (flag, mark, reports) => {
  const run = runOf(1, [result("a", "fail")], flag);
  const files = Object.entries(contents(await published(run))).filter(
    ([path]) => reports.test(path) && !path.includes("icon"),
  );
  expect(files.length).toBeGreaterThan(12);
  expect(files.filter(([, text]) => !mark.test(text)).map(([path]) => path)).toEqual([]);
  expect(terminalReport(run)).toMatch(mark);
});

test("a verdict that a later run left out reads as old, with its date, in every output", async () => {
  const out = await published(runOf(1, [result("a", "fail")]));
  await publish(runOf(9, [result("b", "pass")], { fromConfig: false }), out, {});
  const pages = ["index.md", "findings/tool-order.md", "site/llms.txt", "site/badges/a.svg"];
  for (const path of [...pages, "site/index.html", "site/findings/tool-order.html", "site/providers/a.html"])
    expect(read(out, path), path).toMatch(/(old:|last seen) 2026-03-01/);
  const dates = { old: true, lastConfirmed: onDay(1) };
  const results = [
    { provider: "a", ...dates },
    { provider: "b", old: false },
  ];
  expect(readJson(out, "findings/tool-order.json")).toMatchObject({ ...dates, results });
  expect(readJson(out, "site/results.json").results).toMatchObject(results);
});

test("findings go by defect: three probes share one, and one probe shows two", async () => {
  const results = [
    ...["tool-order", "rotated", "scripted"].map((probe) => result("a", "fail", { probe, defect: "tool-order" })),
    result("b", "fail", { probe: "streams", defect: "index" }),
    result("c", "fail", { probe: "streams", defect: "lost" }),
    result("c", "untestable", { outcome: "blocked", blockedBy: "streams", blockedByDefect: "lost" }),
  ];
  const out = await published(runOf(1, results));
  const files = readdirSync(join(out, "findings")).filter((name) => name.endsWith(".md"));
  expect(files).toEqual(["index.md", "lost.md", "tool-order.md"]);
  expect(readdirSync(join(out, "repro/tool-order"))).toHaveLength(3);
  expect(read(out, "site/badges/a.svg")).toContain("1 defect,");
  expect(read(out, "findings/lost.md")).toMatch(/1 of 1 target tested: c.*It blocks: tool-order\./s);
  expect(readJson(out, "findings/lost.json")).toMatchObject({
    results: [{ provider: "c" }],
    blocked: [{ provider: "c", probe: "tool-order" }],
  });
});

test.each([
  [{ resend: [1, 0], edit: [1, 0] }, "Try edit. |"],
  [{ edit: [6, 4], resend: [6, 3] }, "Try resend. That worked in 50% of tries."],
  [{ edit: [1, 1], resend: [1, 0] }, "Try resend. That works only at times."],
  [{ edit: [1, 1] }, "No workaround is known."],
])("a host's workaround is the most dependable of %o", async (tried, expected) => {
  const remedies = Object.entries(tried).map(([id, [total, wrong]]) => {
    return { id, advice: `Try ${id}.`, worked: wrong < total, tries: { total, wrong } };
  });
  expect(read(await published(runOf(1, [result("a", "fail", { remedies })])), "index.md")).toContain(expected);
});

test("the page of a finding whose target was removed claims no fix", async () => {
  const out = await published(runOf(1, [result("a", "fail")]));
  await publish(runOf(2, [result("b", "pass")]), out, {});
  expect(read(out, "site/findings/tool-order.md")).toMatch(/^# No longer seen: .*No later check has confirmed a fix/s);
});

test("the job summary stays under GitHub's limit and keeps its findings", async () => {
  const passes = Array.from({ length: 300 }, (_, index) =>
    result("a", "pass", { model: `${index}`.padEnd(4000, "m") }),
  );
  const summary = read(await published(runOf(1, [result("b", "fail"), ...passes])), "summary.md");
  expect(summary.length).toBeLessThan(2 ** 20);
  expect(summary).toMatch(/New: tool-order on b[\s\S]*paired by position[\s\S]*## Matrix\n\nToo long/);
});

test("outside text makes no element in any Markdown report", async () => {
  const out = await published(
    runSaying("../<u>x</u> ![a](b.png) ~~s~~ | ``` \n```\n#### h\n<u>y</u> \\| `<u>` \x1b[31m"),
  );
  const pages = Object.entries(contents(out)).filter(([path]) => path.endsWith(".md"));
  expect(pages).toHaveLength(7);
  for (const [, page] of pages) {
    expect(marked.parse(page)).not.toMatch(/<(u|img|del|h4)\b/);
    expect(page).not.toContain("\x1b");
  }
});

const pieces = [..."\\`*_[]()<>|~#&!-+=.:'\"$ \na1", "```", "&lt;", "www.a.example", "http://a.example", "<b>", "    "];
const awkward = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1 }).filter((value) => value.trim());
const entities = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"', "&#39;": "'" };
const tags = (html) => html.match(/<\w+/g).join("");

test("Markdown text renders as itself, in a paragraph, a cell or a block", () => {
  const check = (value) => {
    const paragraph = marked.parse(text(value));
    expect(tags(paragraph)).toBe("<p");
    expect(paragraph.slice(3, -5).replace(/&#?\w+;/g, (entity) => entities[entity])).toBe(oneLine(value));
    expect(tags(marked.parse(prose(value)))).toMatch(/^<p(<code)*$/);
    expect(marked.parse(table(["a", "b"], [[text(value), "end"]]))).toMatch(/<td>[^<]+<\/td>\n<td>end</);
    expect([...marked.lexer(block(value))]).toMatchObject([{ type: "code", text: value }]);
  };
  fc.assert(fc.property(awkward, check), { seed: 5, numRuns: 1000 });
});

test("file names are safe and distinct, even where case is ignored", () => {
  const names = ["a", "A", "a/b", "a-b", "a:b", "..", "", "nul", "模型", "型", "x".repeat(300), "x".repeat(301)];
  const slugs = names.map(slug);
  for (const name of slugs) expect(name).toMatch(/^(?!nul$)[a-z0-9_][a-z0-9_-]{0,80}$/);
  expect(new Set(slugs).size).toBe(names.length);
});

test("a shell hands canary the names unchanged", () => {
  const name = 'it\'s $(echo no) `echo no` *; "a" \\';
  const commands = commandsFor({ folder: "my reports" }, result(name, "fail", { model: "~/m" }), "folder");
  const words = execFileSync("/bin/sh", ["-c", `canary() { printf '%s\\n' "$@"; }\n${commands}`], { encoding: "utf8" });
  expect(words.trimEnd().split("\n")).toEqual([
    ...["replay", expect.stringMatching(/^my reports\/repro\/tool-order\/[\w-]+$/)],
    ...["probe", "--provider", name, "--model", "~/m", "--probe", "tool-order"],
  ]);
});
