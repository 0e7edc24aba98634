// The frame around every page.

import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Report } from "../model.ts";
import { notices } from "../wording.ts";
import { markup } from "../xml.ts";
import { Prose } from "./pieces.tsx";

// A second line of defence for providers' text. `file:` is for browsers in which 'self' never matches a local file.
const policy = "default-src 'self' file:; base-uri 'none'; form-action 'none'";

/** The lists that `OneByOne` has put off, in the order of their places on the page. */
const Deferred = createContext<Iterable<VNode>[]>([]);

/** For a list that may have thousands of items. Each is made and written in turn, so the page is never whole in memory. */
export function OneByOne<Item>({ items, each }: { items: Item[]; each(item: Item): VNode }) {
  useContext(Deferred).push(
    (function* () {
      for (const item of items) yield each(item);
    })(),
  );
  return <slot />;
}

export function* html(page: VNode): Generator<string> {
  const lists: Iterable<VNode>[] = [];
  const frame = markup(<Deferred.Provider value={lists}>{page}</Deferred.Provider>);
  for (const [at, piece] of `<!doctype html>\n${frame}\n`.split("<slot></slot>").entries()) {
    yield piece;
    for (const item of lists[at] ?? []) yield markup(item);
  }
}

interface PageProps {
  report: Report;
  title: string;
  description: string;
  /** The way from this page to the site's root. Every link is relative, so the site works under any path. */
  root: "" | "../";
  markdown?: string;
  wide?: boolean;
  children: ComponentChildren;
}

export function Page({ report, title, description, root, markdown, wide, children }: PageProps) {
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="content-security-policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${report.simulated ? "Simulated: " : ""}${title} · canary`}</title>
        <meta name="description" content={description} />
        <link rel="icon" href={`${root}icon.svg`} />
        <link rel="stylesheet" href={`${root}style.css`} />
        <link rel="alternate" type="application/atom+xml" title="Changes" href={`${root}feed.xml`} />
        {markdown && <link rel="alternate" type="text/markdown" href={root + markdown} />}
      </head>
      <body class={wide ? "wide" : undefined}>
        <header>
          <a class="skip" href="#content">
            Skip to the content
          </a>
          <a class="brand" href={`${root}index.html`}>
            <img src={`${root}icon.svg`} alt="" width="22" height="22" />
            canary
          </a>
          <nav aria-label="Site">
            <a href={`${root}index.html#hosts`}>Hosts</a>
            <a href={`${root}index.html#findings`}>Findings</a>
            <a href={`${root}index.html#matrix`}>Matrix</a>
            <a href={`${root}method.html`}>Method</a>
          </nav>
        </header>
        <main id="content" tabIndex={-1}>
          {notices(report).map(({ label, text }) => (
            <p class="notice">
              {label && <strong>{label}</strong>} <Prose text={text} />
            </p>
          ))}
          {children}
        </main>
        <footer>
          <span>Measured by canary</span>
          <a href={`${root}feed.xml`}>Atom feed</a>
          <a href={`${root}results.json`}>JSON</a>
          {markdown && <a href={root + markdown}>Markdown</a>}
          <a href={`${root}llms.txt`}>llms.txt</a>
        </footer>
      </body>
    </html>
  );
}
