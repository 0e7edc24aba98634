import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { builtInProbes } from "../../probes/index.ts";
import { canary, root, scratch } from "../support/cli.ts";

const pages = ["", "docs"].flatMap((folder) =>
  readdirSync(join(root, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name)),
);
const read = (page) => readFileSync(join(root, page), "utf8");

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => void (types.includes(token.type) && found.push(token)));
  return found;
}

/** As GitHub makes them. */
const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(pages)("%s links only to files and headings that exist", (page) => {
  const isBroken = (href) => {
    const [path, anchor] = href.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
  };
  const links = tokensOf(page, "link", "image").map(({ href }) => href);
  expect(links.filter((href) => !/^\w+:/.test(href) && isBroken(href))).toEqual([]);
});

test.each(pages)("%s has whole tables", (page) => {
  const cellsIn = (row) => row.split(/(?<!\\)\|/).length - 2;
  const uneven = tokensOf(page, "table").flatMap(({ raw, header }) =>
    raw
      .trim()
      .split("\n")
      .filter((row) => cellsIn(row) !== header.length),
  );
  const stray = tokensOf(page, "paragraph").filter(({ raw }) => /^\|/m.test(raw));
  expect([...uneven, ...stray]).toEqual([]);
});

test("the README links to every page, and counts the probes", () => {
  expect(pages.filter((page) => page !== "README.md" && !read("README.md").includes(`](${page}`))).toEqual([]);
  expect(read("README.md")).toContain(`[${builtInProbes.length} probes]`);
});

test("the README's sample is what the demo prints", async () => {
  const sample = tokensOf("README.md", "code").find(({ text }) => text.includes("sim-swapper")).text;
  const { stdout } = await canary(["probe", "--demo", "--provider", "sim-steady,sim-swapper"], { cwd: scratch() });
  const undated = (text) => text.replace(/\d{4}-\d\d-\d\d/g, "DATE");
  expect(undated(stdout)).toContain(undated(sample));
});

test("the architecture lists the layers in the order that is enforced", () => {
  const enforced = read(".dependency-cruiser.js").match(/(?<=^ {2}")\w+(?=",$)/gm);
  const [layers] = tokensOf("docs/architecture.md", "table");
  expect(layers.rows.map(([folder]) => folder.text)).toEqual(enforced.map((layer) => `\`${layer}/\``));
});

const pageOfCommand = {
  probe: "commands",
  client: "clients",
  diff: "baselines",
  replay: "commands",
  list: "commands",
  simulate: "simulator",
  report: "commands",
  init: "commands",
  lint: "lint",
  template: "template",
};
const optionsIn = (text) => text.match(/(?<![\w-])--[a-z][a-z-]+/g) ?? [];

test("every command and option in --help is documented, and no other", async () => {
  const help = async (...command) => (await canary([...command, "--help"])).stdout;
  const commands = (await help()).match(/(?<=^ {2})[a-z]+(?= )/gm).filter((command) => command !== "help");
  expect(commands).toEqual(Object.keys(pageOfCommand));

  const offered = new Set(["--help", "--version"]);
  for (const [command, page] of Object.entries(pageOfCommand)) {
    expect(read("docs/commands.md")).toContain(`\`canary ${command}`);
    const options = optionsIn(await help(command)).filter((option) => option !== "--help");
    const documented = optionsIn(read(`docs/${page}.md`));
    expect({ [command]: options.filter((option) => !documented.includes(option)) }).toEqual({ [command]: [] });
    for (const option of options) offered.add(option);
  }

  const ofOtherPrograms = /^(npm|git) /;
  const spans = pages.flatMap((page) => tokensOf(page, "codespan")).filter(({ text }) => !ofOtherPrograms.test(text));
  expect(spans.flatMap(({ text }) => optionsIn(text)).filter((option) => !offered.has(option))).toEqual([]);
});
