import type { Change } from "../../results/changes.ts";
import { plural } from "../../text.ts";
import type { Finding, Report } from "../model.ts";
import { findingPath, providerPath } from "../paths.ts";
import { affectedText, gaps, targetName } from "../wording.ts";
import { Day, Page, Prose, SeverityTag } from "./layout.tsx";
import { Matrix } from "./matrix.tsx";
import { Timeline } from "./timeline.tsx";

export const tagline =
  "An agent's second request replays the model's tool calls with their results. Who gets it right?";

export function FrontPage({ report, changes }: { report: Report; changes: Change[] }) {
  const { findings, rows, probes } = report;
  const unmeasured = gaps(report);
  // A first sighting is already in the list of findings.
  const recent = changes.filter((change) => change.from).slice(0, 8);
  return (
    <Page report={report} title="Tool-call conformance" description={tagline} root="" markdown="index.md" wide>
      <h1>Tool-call conformance</h1>
      <p class="lead">{tagline}</p>
      <p class="muted">
        {plural(findings.length, "finding")} from {plural(probes.size, "probe")} on {plural(rows.length, "target")}, as
        of <Day time={report.updatedAt} />.
      </p>

      <h2 id="findings">Findings</h2>
      {findings.length > 0 ? (
        <ol class="findings">{findings.map(item)}</ol>
      ) : (
        <p>No probe has ended in a fail or a warn.</p>
      )}

      <h2 id="matrix">Matrix</h2>
      {rows.length > 0 ? <Matrix report={report} /> : <p>Nothing has been probed yet.</p>}

      {recent.length > 0 && <h2>Recent changes</h2>}
      {recent.length > 0 && <Timeline changes={recent} linked />}

      {unmeasured.length > 0 && <h2>Not measured</h2>}
      {unmeasured.map(({ row, reason }) => (
        <p>
          <a href={providerPath(row.provider)}>{targetName(row)}</a>
          <small>
            <Prose text={reason} />
          </small>
        </p>
      ))}
    </Page>
  );
}

function item(finding: Finding) {
  return (
    <li>
      <SeverityTag severity={finding.severity} />
      <div>
        <a href={findingPath(finding.probe.id, "html")}>
          <Prose text={finding.title} />
        </a>
        <small>
          <code>{finding.probe.id}</code> {affectedText(finding)}
        </small>
      </div>
      <small>
        since <Day time={finding.firstSeen} />
      </small>
    </li>
  );
}
