import type { Case } from "../../results/history.ts";
import type { Result } from "../../results/run.ts";
import type { Finding, Report } from "../model.ts";
import { caseSlug, findingPath, providerPath, reproPath, slug } from "../paths.ts";
import { canaryCommands, curlLine, downloads } from "../repro.ts";
import * as say from "../wording.ts";
import { Day, Mark, Page, Prose, Seen, SeverityTag, Table, Verdict } from "./layout.tsx";
import { Picture, Replies } from "./picture.tsx";

export function FindingPage({ report, finding }: { report: Report; finding: Finding }) {
  const { probe, example, causes, remedies } = finding;
  const description = `${say.affectedText(finding)}. ${probe.impact}`;
  return (
    <Page
      report={report}
      title={finding.title}
      description={description}
      root="../"
      markdown={findingPath(probe.id, "md")}
    >
      <p class="kicker">
        <SeverityTag severity={finding.severity} /> <a href={`../method.html#probe-${slug(probe.id)}`}>{probe.id}</a>
      </p>
      <h1>
        <Prose text={finding.title} />
      </h1>
      <dl class="facts">
        <dt>Affected</dt>
        <dd>{say.affectedText(finding)}</dd>
        <dt>First seen</dt>
        <dd>
          <Day time={finding.firstSeen} />, last confirmed <Day time={finding.lastConfirmed} />
        </dd>
      </dl>

      <h2>What was measured</h2>
      <p>
        <Prose text={`${probe.requirement} ${probe.method}`} />
      </p>
      {example.evidence && <Picture result={example} evidence={example.evidence} />}

      <h2>What came back</h2>
      {finding.affected.map(answer)}

      <h2>Every provider</h2>
      <Table head={["Target", "Verdict", "Seen"]}>{finding.cases.map(row)}</Table>

      {causes.length > 0 && <h2>Cause</h2>}
      {causes.map(({ cause, results }) => (
        <p>
          <Prose text={cause} />
          <small>{say.providerList(results)}</small>
        </p>
      ))}

      <h2>Why it matters</h2>
      <p>
        <Prose text={probe.impact} />
      </p>

      {remedies.length > 0 && <h2>Remedies</h2>}
      {remedies.map((remedy) => (
        <p class="remedy">
          <Mark status={remedy.worked.length > 0 ? "pass" : "fail"} />
          <span>
            <Prose text={remedy.advice} /> <code>{remedy.id}</code>
            <small>{say.remedyText(remedy)}</small>
          </span>
        </p>
      ))}

      <h2>Run it yourself</h2>
      <p>
        <Prose text={say.runItYourself} />
      </p>
      <pre>{canaryCommands(report, example)}</pre>
      {example.evidence && (
        <>
          <p>
            Or send the <a href={`../${reproPath(example)}/request.json`}>request</a> by hand:
          </p>
          <pre>{curlLine(example.evidence.trial, "request.json")}</pre>
        </>
      )}
      <p>
        This finding is also available as <a href={`../${findingPath(probe.id, "md")}`}>Markdown</a> and as{" "}
        <a href={`../${findingPath(probe.id, "json")}`}>JSON</a>, which <code>canary replay</code> reads too.
      </p>
    </Page>
  );
}

function answer(known: Case) {
  const { result } = known;
  return (
    <article id={caseSlug(result)}>
      <div class="heading">
        <h3>{say.targetName(result)}</h3>
        <Verdict of={result} />
      </div>
      <p>
        <Seen known={known} />
      </p>
      {result.evidence && <Replies status={result.status} evidence={result.evidence} />}
      <small>{[say.datesText(known), say.servedText(result)].join(" ")}</small>
      <Downloads result={result} />
    </article>
  );
}

function Downloads({ result }: { result: Result }) {
  return (
    <small class="downloads">
      {downloads(result).map(({ name }) => (
        <a href={`../${reproPath(result)}/${name}`} download>
          {name}
        </a>
      ))}
    </small>
  );
}

function row(known: Case) {
  const { result } = known;
  return (
    <tr>
      <th scope="row">
        <a href={`../${providerPath(result.provider)}#${caseSlug(result)}`}>{result.provider}</a>
        <small>{say.withVariant(result.model, result)}</small>
      </th>
      <td>
        <Verdict of={result} />
      </td>
      <td>
        <Seen known={known} />
      </td>
    </tr>
  );
}
