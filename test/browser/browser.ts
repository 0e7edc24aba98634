import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";

let browser;

beforeAll(async () => {
  const onPath = process.env.PATH.split(delimiter).map((bin) => join(bin, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("Install chromium, or set CHROMIUM to its path.");
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

afterAll(() => browser?.close());

export async function open(url, options) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  if (url) await page.goto(url);
  return page;
}

export const pagesOf = (out) =>
  readdirSync(join(out, "site"), { recursive: true }).filter((path) => path.endsWith(".html"));

/** Serves a folder's site under a sub-path, naming no charset. */
export async function serve(out) {
  const types = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
  const server = createServer(({ url }, response) => {
    const path = join(out, "site", url.split("?")[0].replace("/sub/path/", ""));
    if (!url.startsWith("/sub/path/") || !existsSync(path)) return response.writeHead(404).end();
    return response.writeHead(200, { "content-type": types[extname(path)] ?? "text/plain" }).end(readFileSync(path));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    base: `http://127.0.0.1:${server.address().port}/sub/path/`,
    close: () => server.close().closeAllConnections(),
  };
}

/** What axe finds, with every section of the page unfolded. */
export async function violations(page) {
  await page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true");
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
