import { type Event, eventPath } from "../events.ts";
import type { Report } from "../model.ts";
import { digest, publicAddress } from "../paths.ts";
import { changeKinds, changeText, firstFew, hostName, notices } from "../wording.ts";
import { element, markup, xmlDeclaration } from "../xml.ts";

const length = 200;

/** Atom, newest first. Many hosted readers follow only absolute links, which need the config's `siteUrl`. */
export function feed(report: Report, events: Event[]): string {
  const text = (name: string, value: string) => element(name, {}, value);
  const link = (path: string, rel = "alternate") => element("link", { rel, href: publicAddress(report, path) ?? path });
  const label = report.simulated ? "Simulated: " : report.simulatedPeer ? `Simulated ${report.simulatedPeer}: ` : "";
  const subtitle = notices(report).map(({ label, text }) => `${label} ${text}`.trim());
  const id = `urn:canary:${digest(report.createdAt, 16)}`;
  const entries = events.slice(0, length).flatMap((event) => {
    const hosts = firstFew([...new Set(event.changes.map(hostName))], 4);
    const entry = element(
      "entry",
      {},
      text("id", `${id}:${digest(event.key, 16)}`),
      text("title", `${label}${changeKinds[event.kind]} on ${hosts}: ${event.title}`),
      text("updated", event.at),
      link(eventPath(event)),
      text("summary", `${firstFew(event.changes.map(changeText), 20, ". ")}.`),
    );
    return ["\n", entry];
  });
  const document = element(
    "feed",
    { xmlns: "http://www.w3.org/2005/Atom" },
    text("id", id),
    text("title", `${label}Changes in tool-call conformance`),
    subtitle.length > 0 && text("subtitle", subtitle.join(" ")),
    text("updated", events[0]?.at ?? report.createdAt),
    element("author", {}, text("name", "canary")),
    link("feed.xml", "self"),
    link("index.html"),
    entries,
  );
  return `${xmlDeclaration}${markup(document)}\n`;
}
