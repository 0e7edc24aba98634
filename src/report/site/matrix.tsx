import type { Case } from "../../results/history.ts";
import { statuses } from "../../results/run.ts";
import { type Report, type Row, worst } from "../model.ts";
import { caseSlug, providerPath, slug } from "../paths.ts";
import { caseName, legend, readingText } from "../wording.ts";
import { Mark } from "./layout.tsx";

export function Matrix({ report }: { report: Report }) {
  const groups = [...report.groups];
  const probes = groups.flatMap(([, members]) => members);
  const firsts = new Set(groups.map(([, members]) => members[0]?.id));
  const edge = (probe: string) => (firsts.has(probe) ? "edge" : undefined);
  const line = (row: Row) => {
    const page = providerPath(row.provider);
    return (
      <tr>
        <th scope="row">
          <a href={page}>{row.provider}</a> <small>{row.model}</small>
        </th>
        {probes.map(({ id }) => (
          <td class={edge(id)}>{cell(page, row.byProbe.get(id))}</td>
        ))}
      </tr>
    );
  };
  return (
    <>
      <div id="filter" hidden>
        <input type="search" name="target" aria-label="Filter by provider or model" placeholder="Provider or model" />
        <select name="group" aria-label="Probe group">
          <option value="">All probes</option>
          {groups.map(([group]) => (
            <option>{group}</option>
          ))}
        </select>
        <label>
          <input type="checkbox" name="problems" /> Only with a fail or warn
        </label>
        <output />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region must be reachable by keyboard */}
      <section class="scroll" aria-label="Verdicts by target and probe" tabIndex={0}>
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
          <tbody>{report.rows.map(line)}</tbody>
        </table>
      </section>
      <ul class="legend">
        {statuses.map((status) => (
          <li>
            <Mark status={status} /> {status}
          </li>
        ))}
        <li>
          <span class="mark stale" /> not confirmed by the latest check
        </li>
        <li>A cell shows the worst of a probe's variants.</li>
      </ul>
      <script src="filter.js" />
    </>
  );
}

function cell(page: string, cases?: Case[]) {
  if (!cases) return null;
  const { result, lapse } = worst(cases);
  const style = `mark ${result.status}${lapse ? " stale" : ""}`;
  const { mark } = legend[result.status];
  // A link in each of a thousand passing cells would bury the others for anyone using a keyboard.
  if (result.status === "pass" && !lapse)
    return (
      <span class={style} role="img" aria-label="pass">
        {mark}
      </span>
    );
  const label = `${caseName(result)}, ${readingText(result)}${lapse ? ", not confirmed" : ""}`;
  return (
    <a class={style} href={`${page}#${caseSlug(result)}`} title={label} aria-label={label}>
      {mark}
    </a>
  );
}

/** The controls stay hidden unless this runs. */
export const filterScript = `const filter = document.getElementById("filter");
const table = document.querySelector(".matrix");
const [target, group, problems] = filter.querySelectorAll("[name]");
const rows = [...table.tBodies[0].rows];
const groups = [...table.rows[0].cells].map((cell) => cell.dataset.group);

function apply() {
  const words = target.value.toLowerCase().split(/\\s+/);
  const outside = (name) => Boolean(name && group.value && name !== group.value);
  for (const row of table.rows) groups.forEach((name, index) => (row.cells[index].hidden = outside(name)));
  for (const row of rows) {
    const name = row.cells[0].textContent.toLowerCase();
    const calm = problems.checked && !row.querySelector("td:not([hidden]) > :is(.fail, .warn)");
    row.hidden = calm || !words.every((word) => name.includes(word));
  }
  filter.querySelector("output").value = rows.filter((row) => !row.hidden).length + " of " + rows.length + " shown";
}

filter.hidden = false;
filter.addEventListener("input", apply);
addEventListener("pageshow", apply);
`;
