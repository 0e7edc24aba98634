// The site as a visitor tries it: a dozen providers, four weeks of history, a sub-path, a desktop and a phone.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { caseSlug } from "../../src/report/paths.ts";
import { read } from "../results/runs.ts";
import { root, scratch } from "../support/cli.ts";
import { open, pagesOf, serve, violations } from "./browser.ts";
import { keys, probeWeeks } from "./weeks.ts";

const out = mkdtempSync(join(tmpdir(), "canary-"));
let weeks;
let site;

beforeAll(async () => {
  [weeks, site] = await Promise.all([probeWeeks(), serve(out)]);
  await weeks.publishTo(out);
});

afterAll(async () => {
  site?.close();
  await weeks?.close();
  rmSync(out, { recursive: true });
});

const words = async (locator) => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
const top = async (page, selector) => (await page.locator(selector).first().boundingBox()).y;

/** Runs a page's commands in an empty folder. `replay` exits with 1 while a finding holds. */
async function runCommands(commands, cwd) {
  const script = `canary() { "${process.execPath}" "${join(root, "bin/canary.js")}" "$@"; }\n${commands}`;
  const env = { ...keys, PATH: "/usr/bin:/bin" };
  return (await promisify(execFile)("/bin/sh", ["-c", script], { cwd, env })).stdout;
}

describe.each([1280, 390])("at %i px", (width) => {
  const height = 800;
  const visit = (path, options) => open(site.base + path, { viewport: { width, height }, ...options });

  test("the front page opens with each model's hosts in order", async () => {
    const page = await visit("index.html");
    expect(await top(page, ".hosts")).toBeLessThan(height);
    expect(await words(page.locator("h3").first())).toEqual(["gemma-4-31b"]);
    const hosts = await words(page.locator(".hosts").first().locator("li"));
    expect(
      hosts.map((host) =>
        host
          .match(/^(\S+) (\w+)/)
          .slice(1)
          .join(" "),
      ),
    ).toEqual([...["1 aurora", "1 cedar", "1 South", "1 larch"], ...["5 kelp", "6 North", "7 birch", "– elm"]]);
    expect(hosts[6]).toMatch(
      /CRITICAL Tool results are paired by position.* in the order of their calls\. 1 more defect\. \d+ of \d+ cases measured on 2026-03-28/,
    );
  });

  test("the filter leaves the failing rows and columns, matches a name exactly, and stays in the address", async () => {
    const page = await visit("index.html");
    const rows = () => words(page.locator(".matrix tbody th:visible a"));
    const columns = () => words(page.locator(".matrix thead a:visible"));
    const pairing = ["tool-order", "tool-order-rotated", "tool-order-scripted"];

    await page.getByLabel("Only with a fail or warn").check();
    expect([...new Set(await rows())]).toEqual([
      "birch",
      "North via delta",
      "grove",
      "harbor",
      "iris",
      "juniper",
      "kelp",
      "nook",
    ]);
    expect(await columns()).toContain("signature-cross-model");
    for (const column of await page.locator(".matrix thead th:visible:not(:first-child)").all()) {
      const at = await column.evaluate((cell) => cell.cellIndex + 1);
      expect(await page.locator(`.matrix td:nth-child(${at}) :is(.fail, .warn)`).count()).toBeGreaterThan(0);
    }
    await page.getByLabel("Fails only").check();
    expect(await rows()).not.toContain("iris");
    expect(await columns()).not.toContain("signature-cross-model");

    await page.getByRole("searchbox").fill("GPT-4o");
    await page.reload();
    expect(await words(page.locator(".matrix tbody th:visible .id"))).toEqual(["gpt-4o"]);
    expect(await columns()).toEqual(pairing);
    expect(page.url()).toBe(`${site.base}index.html?target=GPT-4o&problems=on&fails=on#matrix`);

    await page.goto(`${site.base}index.html?target=gpt-4&group=pairing`);
    expect(await rows()).toEqual(["fjord", "fjord", "grove", "grove"]);
    expect(await columns()).toEqual([...pairing, "parallel-calls"]);
    await page.getByRole("searchbox").fill("no such provider");
    expect(await page.locator("output").textContent()).toBe("0 of 17 shown");
  });

  test("each row of the matrix says whether it fails, without scrolling sideways", async () => {
    const page = await visit("index.html");
    const heads = page.locator(".matrix tbody th");
    const said = await words(heads);
    expect(said).toContain("kelp prod-chat Fails: 1 defect");
    expect(said).toContain("larch gemma-4-31b No defect found");
    expect(said).toContain("elm gemma-4-31b Not measured since 2026-03-07");
    const { x, width: own } = await heads.first().boundingBox();
    expect(x + own).toBeLessThan(width * 0.6);
  });

  test.each([
    ["elm", "2026-03-07", "has no key for it"],
    ["fjord", "2026-03-11", "quota or credit is spent"],
  ])("%s, which stopped, has a grey dated badge and is listed as not measured", async (name, date, reason) => {
    const page = await visit("index.html");
    const [listed] = await words(page.locator("#not-measured ~ p", { hasText: name }));
    expect(listed).toMatch(new RegExp(`Not measured since ${date}.*${reason}`));
    expect(await page.content()).not.toMatch(/(ELM|MOSS)_KEY/);

    await page.goto(`${site.base}providers/${name}.html`);
    const [snippet] = await words(page.locator(".snippet"));
    expect(snippet).toBe(`[![Tool calls](${site.base}badges/${name}.svg)](${site.base}providers/${name}.html)`);
    await page.goto(/\((.*?)\)/.exec(snippet)[1]);
    expect(await page.locator("text").last().textContent()).toBe(`not measured since ${date}`);
    expect(await page.locator("rect").getAttribute("fill")).toBe("#62625c");
  });

  test("a provider's outage is told once, on top", async () => {
    const page = await visit("providers/fjord.html");
    expect(await top(page, ".trouble")).toBeLessThan(height / 2);
    expect((await page.locator("main").innerText()).match(/exceeded your current quota/g)).toHaveLength(1);
    expect((await words(page.locator("tr.aged")))[0]).toContain("last confirmed 2026-03-11. Old");
  });

  test("recent changes have one row an event, new faults included", async () => {
    const page = await visit("index.html");
    expect(await words(page.locator("#changes + table tbody tr"))).toEqual([
      expect.stringMatching(/^2026-03-27 New Streamed calls lose their arguments .* nook /),
      expect.stringMatching(/^2026-03-26 Regressed Replies with tool calls .* kelp /),
      expect.stringMatching(/^2026-03-25 Regressed Tool results are paired .* grove gpt-4o, gpt-4o-mini$/),
      expect.stringMatching(/^2026-03-18 Fixed Tool results are paired .* cedar /),
      expect.stringMatching(/ Fixed System messages are lost .* larch /),
    ]);
  });

  test("the remedies for split routes have counts, the dependable one first, and one for the owner", async () => {
    const page = await visit("findings/signature-replay.html");
    const remedies = await words(page.locator(".remedy"));
    const counts = remedies.map((remedy) => /Worked in (\d+) of (\d+) tries/.exec(remedy).slice(1).map(Number));
    expect(remedies[0]).toMatch(/^✓ .*dummy-signature/);
    expect(remedies.find((remedy) => remedy.includes("resend"))).toMatch(/^! /);
    expect(counts.map(([worked, tries]) => worked === tries && tries >= 6)).toEqual([true, false, false]);
    expect(await page.locator(".owner").innerText()).toMatch(/For the owner: Keep each conversation on the route/);
  });

  test("a finding opens with cause and remedy, its own dates and those tested, and explains signatures", async () => {
    const page = await visit("findings/signature-replay.html");
    expect(await top(page, "#cause")).toBeLessThan(height);
    expect(await top(page, "#remedies")).toBeLessThan(height * 1.2);
    expect(await page.getByText("A signature is an encrypted record").count()).toBe(1);
    await page.goto(`${site.base}findings/stored-response.html`);
    expect((await words(page.locator(".facts dd")))[0]).toBe("1 of 1 target tested: juniper");
    await page.goto(`${site.base}findings/finish-reason.html`);
    expect((await words(page.locator(".facts dd")))[1]).toBe("First seen 2026-03-26, last confirmed 2026-03-28.");
  });

  test("the evidence shows the fault itself, expected beside actual, and the difference from the control", async () => {
    const page = await visit("findings/finish-reason.html");
    const contrast = () => words(page.locator(".contrast").first().locator("samp"));
    const added = async () => (await words(page.locator('[data-sign="+"]:visible'))).join("\n");
    expect(await contrast()).toEqual([
      expect.stringContaining("tools were called"),
      expect.stringMatching(/^Stop reason "stop"/),
    ]);

    await page.goto(`${site.base}findings/stream-assembly.html`);
    expect(await contrast()).toEqual([expect.stringContaining("index 1"), expect.stringContaining("index 0")]);
    expect(await added()).toContain('"stream": true');

    await page.goto(`${site.base}findings/stored-response.html`);
    expect(await words(page.locator(".turns:visible span"))).toEqual(["assistant", "tool"]);
    expect(await words(page.locator(".turns:visible samp").first())).toEqual([expect.stringContaining("not sent")]);
    expect(await added()).toContain("previous_response_id");
    expect((await contrast())[0]).toMatch(/[A-Z\d]{6}, from the stored turn/);

    await page.goto(`${site.base}findings/signature-cross-model.html`);
    expect(await words(page.locator("article h3").first())).toEqual(["iris / gemini-3.8-flash"]);
    expect(await page.locator("article").first().innerText()).toContain("Sent to iris / gemini-4-argon");
    expect((await contrast())[1]).toMatch(/^HTTP 400/);
  });

  test("each target of a finding is reproduced from the site alone", async () => {
    for (const at of [0, 1, 2]) {
      // A page for each, since Chromium drops a page's downloads past ten in a second.
      const page = await visit("findings/tool-order.html");
      expect(await page.locator(".reproduce").count()).toBe(3);
      const section = page.locator(".reproduce").nth(at);
      const cwd = scratch();
      await section.evaluate((details) => details.toggleAttribute("open", true));
      for (const link of await section.locator("a").all()) {
        const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
        await download.saveAs(join(cwd, await link.textContent()));
      }
      expect(await runCommands(await section.locator("pre").textContent(), cwd)).toMatch(/^Still holds.*"choices"/s);
    }
  });

  test("Method has the manual's decision rule, statuses and severities", async () => {
    const page = await visit("method.html");
    const shown = (await page.locator(".manual").textContent()).replace(/\s+/g, " ");
    const manual = readFileSync(join(root, "docs/method.md"), "utf8");
    const meanings = [...manual.matchAll(/^\| `(?:fail|warn|critical|high)` \| (.*) \|$/gm)].map(([, text]) => text);
    expect(meanings).toHaveLength(4);
    for (const meaning of meanings) expect(shown).toContain(meaning);
    expect(shown).toMatch(/decision rule.*Fisher.*breach of the protocol/);
  });

  test("an old link says that its finding was fixed, and when", async () => {
    const { cases } = JSON.parse(read(out, "history.json"));
    const { result } = cases.find(({ result }) => result.provider === "cedar" && result.probe === "tool-order-rotated");
    const page = await visit(`findings/tool-order.html#${caseSlug(result)}`);
    const landed = page.locator("p:has(:target)");
    expect(await landed.innerText()).toMatch(
      /^cedar .*Fixed on 2026-03-18\. It was seen from 2026-03-01 to 2026-03-14/,
    );
    expect((await landed.boundingBox()).y).toBeLessThan(height);
    await page.goto(`${site.base}findings/system-messages.html`);
    expect(await page.locator("h1").innerText()).toMatch(/^Fixed on 2026-03-1\d: System messages are lost/);
  });

  test("a skip link comes first, and headings link to themselves", async () => {
    const page = await visit("index.html");
    await page.keyboard.press("Tab");
    expect(await top(page, ":focus")).toBeGreaterThanOrEqual(0);
    await page.keyboard.press("Enter");
    expect(await page.locator(":focus").evaluate((node) => node.tagName)).toBe("MAIN");
    await page.getByRole("heading", { name: "Findings", exact: true }).getByRole("link").click();
    expect(page.url()).toBe(`${site.base}index.html#findings`);
  });

  const kinds = [
    ...["index", "method", "providers/fjord", "providers/delta", "providers/moss"],
    ...["tool-order", "signature-replay", "system-messages"].map((defect) => `findings/${defect}`),
  ].map((path) => `${path}.html`);

  test.each(["light", "dark"])("each kind of page passes axe and fits the screen, %s", async (colorScheme) => {
    const page = await visit("index.html", { colorScheme });
    for (const path of kinds) {
      await page.goto(site.base + path);
      expect(await violations(page), path).toEqual([]);
      expect(await page.evaluate("document.documentElement.scrollWidth"), path).toBeLessThanOrEqual(width);
    }
  });

  test("at twice the text size no word breaks, and pages still fit", async () => {
    const page = await visit("index.html", { bypassCSP: true });
    for (const path of kinds) {
      await page.goto(site.base + path);
      await page.addStyleTag({ content: "html { font-size: 200% }" });
      expect(await page.evaluate(brokenWords), path).toEqual([]);
      expect(await page.evaluate("document.documentElement.scrollWidth"), path).toBeLessThanOrEqual(width);
    }
  });
});

/** Words that lie on two lines. Code and ids are not words. */
function brokenWords() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const broken = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.parentElement.closest("code, samp, pre")) continue;
    for (const { 0: word, index } of node.data.matchAll(/(?<![\w])[A-Za-z]{2,}(?![\w])/g)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      if (range.getClientRects().length > 1) broken.push(word);
    }
  }
  return broken;
}

test("every link on every page leads somewhere", async () => {
  const page = await open();
  const [links, anchors] = [new Set(), new Set()];
  for (const path of pagesOf(out)) {
    await page.goto(site.base + path);
    for (const url of await page.$$eval("a[href]", (all) => all.map((node) => node.href))) links.add(url);
    const ids = await page.$$eval("[id]", (all) => all.map((node) => node.id));
    expect(new Set(ids).size, path).toBe(ids.length);
    for (const id of ids) anchors.add(`${page.url()}#${id}`);
  }
  for (const url of [...links].filter((each) => each.startsWith(site.base)))
    expect(url.includes("#") ? anchors.has(url) : (await fetch(url)).ok, url).toBe(true);
});

test("with siteUrl, the feed's links are absolute and a reproduction fetches its own files", async () => {
  const other = scratch();
  const { base, close } = await serve(other);
  onTestFinished(close);
  await weeks.publishTo(other, { siteUrl: base, note: "Gemessen in Zürich ✓" });

  const links = [...read(other, "site/feed.xml").matchAll(/href="(.*?)"/g)].map(([, url]) => url);
  expect(links.length).toBeGreaterThan(5);
  for (const url of links) expect((await fetch(url)).ok, url).toBe(true);
  const commands = /```sh\n(.*?)```/s.exec(read(other, "site/findings/tool-order.md"))[1];
  expect(await runCommands(commands, scratch())).toMatch(/^Still holds/);

  // The server names no charset.
  const page = await open();
  for (const path of ["index.md", "findings/tool-order.md", "llms.txt"]) {
    await page.goto(base + path);
    expect(await page.locator("body").innerText()).toContain("Gemessen in Zürich ✓");
  }
  expect(read(out, "site/index.md")).toMatch(/^#\p{ASCII}*$/u);
});
