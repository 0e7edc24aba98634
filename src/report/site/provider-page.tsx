import { type Case, isProblem } from "../../results/history.ts";
import { plural } from "../../text.ts";
import { changesIn, type Report, type Row, worstFirst } from "../model.ts";
import { badgePath, caseSlug, findingPath } from "../paths.ts";
import { caseName, datesText, standing } from "../wording.ts";
import { Page, Seen, Table, Verdict } from "./layout.tsx";
import { Timeline } from "./timeline.tsx";

export function ProviderPage({ report, provider, rows }: { report: Report; provider: string; rows: Row[] }) {
  const changes = changesIn(rows.flatMap((row) => row.cases));
  const { words } = standing(rows);
  return (
    <Page report={report} title={provider} description={`Tool-call conformance of ${provider}: ${words}.`} root="../">
      <p class="kicker">Provider</p>
      <h1>{provider}</h1>
      <p class="standing">
        <a href={`../${badgePath(provider)}`}>
          <img src={`../${badgePath(provider)}`} alt={`Badge: ${words}`} height="20" />
        </a>
        <a href="#timeline">Timeline, {plural(changes.length, "change")}</a>
      </p>
      {rows.map(({ model, cases }) => (
        <>
          <h2>
            {model} <small>{cases[0]?.result.dialect}</small>
          </h2>
          {cases.length > 0 ? (
            <Table head={["Probe", "Verdict", "Seen"]}>{worstFirst(cases).map(row)}</Table>
          ) : (
            <p>Not run yet.</p>
          )}
        </>
      ))}
      <h2 id="timeline">Timeline</h2>
      {changes.length > 0 ? <Timeline changes={changes} /> : <p>No verdict has changed.</p>}
    </Page>
  );
}

function row(known: Case) {
  const { result } = known;
  const id = caseSlug(result);
  return (
    <tr id={id}>
      <th scope="row">
        {isProblem(result) ? (
          <a href={`../${findingPath(result.probe, "html")}#${id}`}>{caseName(result)}</a>
        ) : (
          caseName(result)
        )}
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
