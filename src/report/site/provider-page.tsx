import type { Change } from "../../results/changes.ts";
import { isVerdict } from "../../results/standing.ts";
import { isProblem } from "../../schema/run.ts";
import { plural } from "../../text.ts";
import { type DatedCase, groupsOf, type Some, worstFirst } from "../cases.ts";
import { eventsIn } from "../events.ts";
import { defectIn, type Finding } from "../findings.ts";
import type { Report, Row } from "../model.ts";
import { badgePath, caseSlug, findingPath, providerPath, publicAddress, targetSlug } from "../paths.ts";
import { coverageText } from "../ranking.ts";
import { shortfall } from "../unmeasured.ts";
import { adaptedText, caseName, datesText, day, gapReason } from "../wording.ts";
import { bestWorkaround } from "../workarounds.ts";
import { badgeText } from "./badge.tsx";
import { Page } from "./layout.tsx";
import { FindingLink, Heading, Prose, Seen, Table, Tag, Verdict } from "./pieces.tsx";
import { unknownSite } from "./scripts.ts";
import { Timeline } from "./timeline.tsx";

interface Props {
  report: Report;
  provider: string;
  rows: Row[];
  changes?: Change[];
}

export function ProviderPage({ report, provider, rows, changes = [] }: Props) {
  const events = eventsIn(changes, report);
  const { words } = badgeText(report, rows);
  const address = (path: string) => publicAddress(report, path) ?? unknownSite + path;
  const troubles = groupsOf(rows, shortfall).filter(([row]) => shortfall(row));
  return (
    <Page report={report} title={provider} description={`Tool-call conformance of ${provider}: ${words}.`} root="../">
      <p class="kicker">Provider</p>
      <h1>{provider}</h1>
      <p class="standing">
        <img src={`../${badgePath(provider)}`} alt={`Badge: ${words}`} />
        <a href="#timeline">Timeline, {plural(events.length, "change")}</a>
        <a href="#badge">Embed the badge</a>
      </p>
      {troubles.map((alike) => (
        <p class="trouble">
          {rows.length > 1 && <b>{alike.map(rowName).join(", ")}: </b>}
          <Prose text={shortfall(alike[0]) ?? ""} />
        </p>
      ))}
      {rows.map(Summary)}

      <Heading id="timeline">Timeline</Heading>
      {events.length > 0 ? <Timeline events={events} root="../" /> : <p>No verdict has changed.</p>}

      <Heading id="badge">Badge</Heading>
      <p>In Markdown:</p>
      <pre class="snippet">{`[![Tool calls](${address(badgePath(provider))})](${address(providerPath(provider))})`}</pre>
      {!report.siteUrl && <script src="../address.js" />}

      {rows.filter((row) => row.cases.length > 0).map(Verdicts)}
    </Page>
  );
}

const rowName = ({ model, host }: Row) => (host ? `${model} on ${host}` : model);

function Summary(row: Row) {
  const { findings, coverage, cases } = row;
  if (coverage.decided === 0) return null;
  const item = (finding: Finding) => (
    <li class="labelled">
      <Tag kind={finding.severity} />
      <div>
        <FindingLink finding={finding} root="../" anchored />
        <small>
          <Prose text={`${bestWorkaround(finding)} ${datesText(finding)}`} />
        </small>
      </div>
    </li>
  );
  return (
    <>
      <Heading id={targetSlug(row)}>{rowName(row)}</Heading>
      <p class="muted">
        {findings.length === 0 && "No defect was found. "}
        <Prose text={`${coverageText(coverage)} Dialect: ${cases[0]?.result.dialect}. ${adaptedText(cases)}`} />
      </p>
      {findings.length > 0 && <ol class="findings">{findings.map(item)}</ol>}
    </>
  );
}

/** Cases that ended alike without a verdict share a row, so that an outage is told once. */
function Verdicts(row: Row) {
  const key = (known: DatedCase) => (isVerdict(known.result) ? known : known.result.outcome);
  return (
    <>
      <Heading id={`verdicts-${targetSlug(row)}`}>Every verdict on {rowName(row)}</Heading>
      <Table head={["Case", "Verdict", "Seen"]}>
        {groupsOf(worstFirst(row.cases), key).map((alike) =>
          isVerdict(alike[0].result) ? verdictRow(alike[0]) : gapRow(alike),
        )}
      </Table>
    </>
  );
}

function verdictRow(known: DatedCase) {
  const { result } = known;
  const id = caseSlug(result);
  const name = caseName(result);
  return (
    <tr id={id} class={known.old ? "aged" : undefined}>
      <th scope="row">
        {isProblem(result) ? <a href={`../${findingPath(defectIn(result), "html")}#${id}`}>{name}</a> : name}
      </th>
      <td>
        <Verdict of={result} />
      </td>
      <td>
        <Seen known={known} />
        <small>{datesText(known)}</small>
      </td>
    </tr>
  );
}

function gapRow(alike: Some<DatedCase>) {
  const [{ result, checkedAt }] = alike;
  // An outage's own words are at the top of the page, and those of a missing key are for the publisher.
  const isQuoted = result.status === "inconclusive" || result.status === "untestable";
  const reasons = groupsOf(alike, (known) => isQuoted && known.result.summary);
  return (
    <tr>
      <th scope="row">{plural(alike.length, "case")}</th>
      <td>
        <Verdict of={result} />
      </td>
      <td>
        {gapReason(result)} Tried {day(checkedAt)}.
        {reasons.map((cases) => (
          <small>
            {cases.map((known, at) => (
              <span id={caseSlug(known.result)}>{(at > 0 ? ", " : "") + caseName(known.result)}</span>
            ))}
            {isQuoted && <Prose text={`: ${cases[0].result.summary}`} />}
          </small>
        ))}
      </td>
    </tr>
  );
}
