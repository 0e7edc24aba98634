import { plural } from "../../text.ts";
import { groupsOf } from "../cases.ts";
import type { Event } from "../events.ts";
import { defectText } from "../findings.ts";
import type { Report, ReportedFinding } from "../model.ts";
import { findingPath, providerPath } from "../paths.ts";
import { unmeasured } from "../unmeasured.ts";
import { affectedText, closingText, firstFew, hostName, rankingWords } from "../wording.ts";
import { OneByOne, Page } from "./layout.tsx";
import { Matrix } from "./matrix.tsx";
import { Day, FindingLink, Heading, Prose, Section, Tag } from "./pieces.tsx";
import { ModelRanking } from "./ranking.tsx";
import { Timeline } from "./timeline.tsx";

export const tagline =
  "An agent's second request replays the model's tool calls with their results. Who gets it right?";

export function FrontPage({ report, events }: { report: Report; events: Event[] }) {
  const { findings, rows, probes } = report;
  // What the very first run found is no change, and is in the list of findings.
  const recent = events.filter(({ at }) => at !== report.createdAt).slice(0, 10);
  const gaps = groupsOf(unmeasured(report), ({ row, reason }) => hostName(row) + reason);
  return (
    <Page report={report} title="Tool-call conformance" description={tagline} root="" markdown="index.md" wide>
      <h1>Tool-call conformance</h1>
      <p class="lead">{tagline}</p>
      <p class="muted">
        {plural(findings.length, "finding")} from {plural(probes.size, "probe")} on {plural(rows.length, "target")}, as
        of <Day time={report.updatedAt} />.
      </p>

      <Heading id="hosts">{rankingWords(report).heading}</Heading>
      <p class="muted">
        {rows.length > 0
          ? "Each model's hosts, ranked by their worst defect. A host that was not measured enough has no place."
          : "Nothing has been probed yet."}
      </p>
      <OneByOne items={report.rankings} each={ModelRanking} />

      <Heading id="findings">Findings</Heading>
      {findings.length > 0 ? <ol class="findings">{findings.map(item)}</ol> : <p>No defect has been found.</p>}

      <Section id="changes" title="Recent changes" items={recent}>
        {(events) => <Timeline events={events} root="" />}
      </Section>

      <Heading id="matrix">Matrix</Heading>
      {rows.length > 0 ? <Matrix report={report} /> : <p>Nothing has been probed yet.</p>}

      <Section id="not-measured" title="Not measured" items={gaps}>
        {(gaps) =>
          gaps.map((alike) => (
            <p>
              <a href={providerPath(alike[0].row.provider)}>{hostName(alike[0].row)}</a>{" "}
              <span class="id">{firstFew(alike.map(({ row }) => row.model))}</span>
              <small>
                <Prose text={alike[0].reason} />
              </small>
            </p>
          ))
        }
      </Section>

      <Section id="past" title="Past findings" items={report.closed}>
        {(defects) =>
          defects.map((defect) => (
            <p>
              <a href={findingPath(defect, "html")}>{defectText(defect, report).title}</a>
              <small>{closingText(report.endings.get(defect) ?? [])}</small>
            </p>
          ))
        }
      </Section>
    </Page>
  );
}

function item(finding: ReportedFinding) {
  return (
    <li class="labelled">
      <Tag kind={finding.severity} />
      <div>
        <FindingLink finding={finding} root="" />
        <small>
          {affectedText(finding)}. Since <Day time={finding.firstSeen} />.
        </small>
      </div>
    </li>
  );
}
