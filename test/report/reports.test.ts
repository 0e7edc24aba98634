import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { publish } from "../../src/cli/publish.ts";
import { block, prose, table, text } from "../../src/report/markdown-syntax.ts";
import { slug } from "../../src/report/paths.ts";
import { commandsFor } from "../../src/report/repro.ts";
import { oneLine } from "../../src/text.ts";
import { contents, read, result, runOf, runSaying } from "../results/runs.ts";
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
  expect(pages).toHaveLength(5);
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
