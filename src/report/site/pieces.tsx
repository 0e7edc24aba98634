// The small pieces that pages share.

import type { ComponentChildren, VNode } from "preact";
import type { Reading } from "../../results/history.ts";
import type { Status } from "../../schema/run.ts";
import type { DatedCase } from "../cases.ts";
import type { Finding } from "../findings.ts";
import { caseSlug, findingPath } from "../paths.ts";
import { caveats, day, spans } from "../wording.ts";

export const marks: Record<Status, string> = {
  pass: "✓",
  fail: "✕",
  warn: "!",
  inconclusive: "?",
  untestable: "–",
  error: "E",
  skipped: "·",
};

/** Marks up code spans, and keeps each date on one line. */
export function Prose({ text }: { text: string }) {
  const withDates = (words: string) =>
    words.split(/\b(\d{4}-\d\d-\d\d)\b/).map((piece, index) => (index % 2 ? <time>{piece}</time> : piece));
  return <>{spans(text).map((piece, index) => (index % 2 ? <code>{piece}</code> : withDates(piece)))}</>;
}

export function Day({ time }: { time: string }) {
  return <time dateTime={time}>{day(time)}</time>;
}

/** A heading that links to itself, so that a reader can pass on its address. */
export function Heading({
  id,
  level: Tag = "h2",
  children,
}: {
  id: string;
  level?: "h2" | "h3";
  children: ComponentChildren;
}) {
  return (
    <Tag id={id}>
      <a class="anchor" href={`#${id}`}>
        {children}
      </a>
    </Tag>
  );
}

/** Nothing at all where there are no items. */
export function Section<Item>(props: {
  id: string;
  title: string;
  items: Item[];
  children(items: Item[]): VNode | VNode[];
}) {
  const { id, title, items, children } = props;
  if (items.length === 0) return null;
  return (
    <>
      <Heading id={id}>{title}</Heading>
      {children(items)}
    </>
  );
}

/** For use beside the status in words. */
export function Mark({ status }: { status: Status }) {
  return (
    <span class={`mark ${status}`} aria-hidden="true">
      {marks[status]}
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

export function Tag({ kind, children = kind }: { kind: string; children?: string }) {
  return <span class={`tag ${kind}`}>{children}</span>;
}

/** With `anchored`, it leads to the evidence of the finding's first case. */
export function FindingLink({ finding, root, anchored }: { finding: Finding; root: string; anchored?: boolean }) {
  const anchor = anchored ? `#${caseSlug(finding.cases[0].result)}` : "";
  return (
    <a class="title" href={root + findingPath(finding.defect.id, "html") + anchor}>
      <Prose text={finding.title} />
    </a>
  );
}

export function Seen({ known }: { known: DatedCase }) {
  return <Prose text={[known.result.summary, ...caveats(known)].join(" ")} />;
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
