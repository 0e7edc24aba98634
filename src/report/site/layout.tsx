// The frame around every page, and the small pieces that pages share.

import type { ComponentChildren, VNode } from "preact";
import type { Case, Reading } from "../../results/history.ts";
import type { Severity, Status } from "../../results/run.ts";
import type { Report } from "../model.ts";
import { caveats, day, legend, simulatedNotice, spans } from "../wording.ts";
import { markup } from "../xml.ts";

// A second line of defence for providers' text. `file:` is for browsers in which 'self' never matches a local file.
const policy = "default-src 'self' file:; base-uri 'none'; form-action 'none'";

export const html = (page: VNode): string => `<!doctype html>\n${markup(page)}\n`;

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
          <a class="brand" href={`${root}index.html`}>
            <img src={`${root}icon.svg`} alt="" width="22" height="22" />
            canary
          </a>
          <nav aria-label="Site">
            <a href={`${root}index.html#findings`}>Findings</a>
            <a href={`${root}index.html#matrix`}>Matrix</a>
            <a href={`${root}method.html`}>Method</a>
          </nav>
        </header>
        <main>
          {(report.simulated || report.note) && (
            <p class="notice">
              {report.simulated && <strong>Simulated. </strong>}
              {report.simulated && `${simulatedNotice} `}
              <Prose text={report.note ?? ""} />
            </p>
          )}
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

export function Prose({ text }: { text: string }) {
  return <>{spans(text).map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}</>;
}

export function Day({ time }: { time: string }) {
  return <time dateTime={time}>{day(time)}</time>;
}

/** For use beside the status in words. */
export function Mark({ status }: { status: Status }) {
  return (
    <span class={`mark ${status}`} aria-hidden="true">
      {legend[status].mark}
    </span>
  );
}

export function Verdict({ of: { status, outcome } }: { of: Reading }) {
  return (
    <span class="verdict">
      <Mark status={status} /> <b>{status}</b> <span>{outcome}</span>
    </span>
  );
}

export function SeverityTag({ severity }: { severity: Severity }) {
  return <span class={`severity ${severity}`}>{severity}</span>;
}

export function Seen({ known }: { known: Case }) {
  return (
    <>
      <Prose text={known.result.summary} />
      {caveats(known).map((caveat) => (
        <small>{caveat}</small>
      ))}
    </>
  );
}

export function Table({ head, children }: { head: string[]; children: ComponentChildren }) {
  return (
    <table class="rows">
      <thead>
        <tr>
          {head.map((name) => (
            <th scope="col">{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
