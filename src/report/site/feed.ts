import type { Change } from "../../results/changes.ts";
import { caseKey } from "../../results/history.ts";
import { type Report, titleOf } from "../model.ts";
import { digest, providerPath } from "../paths.ts";
import { changeText, simulatedNotice } from "../wording.ts";
import { element, markup, xmlDeclaration } from "../xml.ts";

const length = 200;

/** Atom, newest first. Entries link to the provider's page, because a finding's page goes once it is fixed. */
export function feed(report: Report, changes: Change[]): string {
  const text = (name: string, value: string) => element(name, {}, value);
  const label = report.simulated ? "Simulated: " : "";
  const id = `urn:canary:${digest(report.createdAt, 16)}`;
  const entries = changes.slice(0, length).flatMap((change) => {
    const probe = report.probes.get(change.probe);
    const entry = element(
      "entry",
      {},
      text("id", `${id}:${digest(caseKey(change) + change.at + change.to.outcome, 16)}`),
      text("title", label + changeText(change)),
      text("updated", change.at),
      element("link", { href: `${providerPath(change.provider)}#timeline` }),
      probe && text("summary", titleOf(probe, change.to.outcome)),
    );
    return ["\n", entry];
  });
  const document = element(
    "feed",
    { xmlns: "http://www.w3.org/2005/Atom" },
    text("id", id),
    text("title", `${label}Changes in tool-call conformance`),
    report.simulated && text("subtitle", simulatedNotice),
    text("updated", changes[0]?.at ?? report.createdAt),
    element("author", {}, text("name", "canary")),
    element("link", { rel: "self", href: "feed.xml" }),
    element("link", { href: "index.html" }),
    entries,
  );
  return `${xmlDeclaration}${markup(document)}\n`;
}
