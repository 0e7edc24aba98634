import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { publish } from "../../src/cli/publish.ts";
import { catalogue } from "../../src/defects/index.ts";
import { contents, result, runOf, runSaying } from "../results/runs.ts";
import { canary, scratch } from "../support/cli.ts";
import { open, pagesOf, serve, violations } from "./browser.ts";

const folder = mkdtempSync(join(tmpdir(), "canary-"));
const [demo, fifty] = [join(folder, "demo"), join(folder, "fifty")];
const address = (out, path = "index.html") => pathToFileURL(join(out, "site", path)).href;

beforeAll(async () => {
  expect((await canary(["probe", "--demo", "--out", demo])).code).toBe(0);
  const statuses = ["pass", "fail", "warn", "inconclusive", "untestable", "error", "skipped"];
  for (const day of [1, 2]) {
    const results = Array.from({ length: 50 }, (_, index) => result(`host-${index}`, statuses[(index * day) % 7]));
    await publish(runOf(day, results), fifty, {});
  }
});

afterAll(() => rmSync(folder, { recursive: true }));

test("without JavaScript the matrix is whole and no dead control shows", async () => {
  const page = await open(address(fifty), { javaScriptEnabled: false });
  expect(await page.locator(".matrix tbody tr:visible").count()).toBe(43);
  expect(await page.locator("#filter").isVisible()).toBe(false);
});

test.each([demo, fifty])("every link leads to a file and an anchor inside the site (%#)", async (out) => {
  const page = await open();
  const [links, anchors] = [new Set(), new Set()];
  for (const path of pagesOf(out)) {
    await page.goto(address(out, path));
    for (const url of await page.$$eval("[href], [src]", (all) => all.map((node) => node.href ?? node.src)))
      links.add(url);
    for (const id of await page.$$eval("[id]", (all) => all.map((node) => node.id))) anchors.add(`${page.url()}#${id}`);
  }
  for (const [path, text] of Object.entries(contents(join(out, "site"))))
    if (/(\.md|llms\.txt|feed\.xml)$/.test(path))
      for (const [, url] of text.matchAll(/(?:\]\(|href=")([^)"]+)/g)) links.add(new URL(url, address(out, path)).href);

  const works = (url) =>
    url.startsWith(address(out, "")) && (url.includes("#") ? anchors.has(url) : existsSync(fileURLToPath(url)));
  const sources = new Set(catalogue.flatMap(({ references }) => references.map(({ url }) => url)));
  expect([...links].filter((url) => !works(url) && !sources.has(url))).toEqual([]);
  expect(pagesOf(out).filter((path) => ![...links].some((url) => url.startsWith(address(out, path))))).toEqual([]);
});

test("under a sub-path it loads only its own files, and a request body downloads", async () => {
  const { base, close } = await serve(demo);
  onTestFinished(close);

  const page = await open();
  const troubles = [];
  page.on("request", (request) => request.url().startsWith(base) || troubles.push(request.url()));
  page.on("console", (message) => troubles.push(message.text()));
  await page.goto(`${base}index.html`);
  expect(await page.locator("#filter").isVisible()).toBe(true);
  await page.locator('.findings a[href$="/tool-order.html"]').click();
  await page.waitForLoadState();
  expect(await page.locator(".pairs .crossed").count()).toBe(2);
  const [download] = await Promise.all([page.waitForEvent("download"), page.locator(".downloads a").first().click()]);
  expect(readFileSync(await download.path(), "utf8")).toContain("get_code");
  expect(troubles).toEqual([]);
});

test.each([
  ["light", 1280],
  ["dark", 1280],
  ["light", 360],
  ["dark", 360],
])("pages pass axe and fit the screen: %s, %i px", async (colorScheme, width) => {
  const page = await open(undefined, { colorScheme, viewport: { width, height: 800 } });
  const provider = pagesOf(demo).find((path) => path.startsWith("providers"));
  const urls = [
    ...["index.html", "method.html", "findings/tool-order.html", "findings/signature-missing.html", provider].map(
      (path) => address(demo, path),
    ),
    ...["index.html", "providers/host-1.html"].map((path) => address(fifty, path)),
  ];
  for (const url of urls) {
    await page.goto(url);
    expect(await violations(page), url).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth"), url).toBeLessThanOrEqual(width);
  }
});

test("a provider's markup is shown as text, and the XML files still parse", async () => {
  const out = scratch();
  const words = `"'></title></samp><script>window.ran = 1</script><img src=x onerror="window.ran = 1">]]>`;
  await publish(runSaying(`${words}\x00\x1b\ud800\uffff`), out, {});
  // Without the page's own policy, so that it is the escaping that is tested.
  const page = await open(undefined, { bypassCSP: true });
  for (const path of pagesOf(out)) {
    await page.goto(address(out, path));
    expect(await page.evaluate("[window.ran, document.querySelector('[onerror], script:not([src])')]")).toEqual([
      undefined,
      null,
    ]);
    expect(await page.locator("main").textContent()).toContain(words);
  }
  const documents = Object.entries(contents(out)).filter(([path]) => /\.(xml|svg)$/.test(path));
  expect(documents).toHaveLength(6);
  for (const [path, text] of documents) {
    const intruder = (xml) =>
      new DOMParser().parseFromString(xml, "text/xml").querySelector("parsererror, script, img")?.textContent;
    expect(await page.evaluate(intruder, text), path).toBeUndefined();
  }
});
