import { groupBy } from "../../group.ts";
import { statuses } from "../../schema/run.ts";
import { plural } from "../../text.ts";
import { type DatedCase, worst } from "../cases.ts";
import type { Report, Row } from "../model.ts";
import { caseSlug, providerPath, slug } from "../paths.ts";
import { coverageDoubt } from "../ranking.ts";
import { caseName, day, hostName, readingText } from "../wording.ts";
import { OneByOne } from "./layout.tsx";
import { Mark, marks } from "./pieces.tsx";

export function Matrix({ report }: { report: Report }) {
  const groups = [...report.groups];
  const probes = groups.flatMap(([, members]) => members);
  const firsts = new Set(groups.map(([, members]) => members[0]?.id));
  const edge = (probe: string) => (firsts.has(probe) ? "edge" : undefined);
  // A long table scrolls inside its frame, so that its head stays in view.
  const frame = report.rows.length > 24 ? "scroll tall" : "scroll";
  const line = (row: Row) => {
    const page = providerPath(row.provider);
    const byProbe = groupBy(row.cases, ({ result }) => result.probe);
    return (
      <tr data-names={JSON.stringify(namesOf(row))}>
        <th scope="row">
          <a href={page}>{hostName(row)}</a> <small class="id">{row.model}</small> <RowSummary row={row} />
        </th>
        {probes.map(({ id }) => (
          <td class={edge(id)}>{cell(page, byProbe.get(id))}</td>
        ))}
      </tr>
    );
  };
  return (
    <>
      <Filter report={report} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region must be reachable by keyboard */}
      <section class={frame} aria-label="Verdicts by target and probe" tabIndex={0}>
        <table class="matrix">
          <thead>
            <tr>
              <th scope="col">Target</th>
              {probes.map(({ id, group, requirement }) => (
                <th scope="col" class={edge(id)} data-group={group}>
                  <a href={`method.html#probe-${slug(id)}`} title={requirement}>
                    {id}
                  </a>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <OneByOne items={report.rows} each={line} />
          </tbody>
        </table>
      </section>
      <ul class="legend">
        {statuses.map((status) => (
          <li>
            <Mark status={status} /> {status}
          </li>
        ))}
        <li>
          <span class="mark old" /> old: later runs did not recheck it
        </li>
        <li>A cell shows the worst of a probe's variants.</li>
      </ul>
      <script src="filter.js" />
    </>
  );
}

const namesOf = ({ provider, model, host }: Row): string[] => [provider, model, ...(host ? [host] : [])];

/** Hidden until its script runs. */
function Filter({ report }: { report: Report }) {
  return (
    <div id="filter" hidden>
      <input type="search" name="target" aria-label="Filter by provider or model" placeholder="Provider or model" />
      <select name="group" aria-label="Probe group">
        <option value="">All probes</option>
        {[...report.groups.keys()].map((group) => (
          <option>{group}</option>
        ))}
      </select>
      <label>
        <input type="checkbox" name="problems" /> Only with a fail or warn
      </label>
      <label>
        <input type="checkbox" name="fails" /> Fails only
      </label>
      <output />
    </div>
  );
}

/** It stays in view on a narrow screen, where most columns do not. */
function RowSummary({ row: { findings, coverage } }: { row: Row }) {
  const fails = findings.filter(({ status }) => status === "fail");
  if (fails.length > 0) return <small class="summary failing">Fails: {plural(findings.length, "defect")}</small>;
  if (coverage.state !== "measured") return <small class="summary">{coverageDoubt(coverage)}</small>;
  if (findings.length > 0) return <small class="summary">{plural(findings.length, "warning")}</small>;
  return <small class="summary clean">No defect found</small>;
}

function cell(page: string, cases?: DatedCase[]) {
  if (!cases) return null;
  const { result, old, lastConfirmed } = worst(cases);
  const style = `mark ${result.status}${old ? " old" : ""}`;
  const age = old ? `, old: last confirmed ${day(lastConfirmed)}` : "";
  // A link in each of a thousand passing cells would bury the others for anyone using a keyboard.
  if (result.status === "pass")
    return (
      <span class={style} role="img" aria-label={`pass${age}`} title={old ? `pass${age}` : undefined}>
        {marks.pass}
      </span>
    );
  const label = `${caseName(result)}, ${readingText(result)}${age}`;
  return (
    <a class={style} href={`${page}#${caseSlug(result)}`} title={label} aria-label={label}>
      {marks[result.status]}
    </a>
  );
}
