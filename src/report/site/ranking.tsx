import type { Row } from "../model.ts";
import { providerPath, slug, targetSlug } from "../paths.ts";
import { coverageText, notesOn, type RankedHost, type Ranking } from "../ranking.ts";
import { hostName } from "../wording.ts";
import { FindingLink, Heading, Prose, Tag } from "./pieces.tsx";

export function ModelRanking({ model, hosts }: Ranking) {
  return (
    <>
      <Heading id={`model-${slug(model)}`} level="h3">
        {model}
      </Heading>
      <ul class="hosts">
        {hosts.map((host) => (
          <li>
            <span class="place">{host.place ?? "–"}</span>
            <div>
              <a href={summaryPath(host.row)}>{hostName(host.row)}</a>
              {host.row.model !== model && <small class="id">{host.row.model}</small>}
            </div>
            <Answer host={host} />
            <small>
              <Prose text={coverageText(host.row.coverage)} />
            </small>
          </li>
        ))}
      </ul>
    </>
  );
}

/** What is wrong with a host, and the workaround. */
function Answer({ host }: { host: RankedHost }) {
  const { row, place, headline } = host;
  const [finding] = row.findings;
  return (
    <div class="labelled">
      {finding ? <Tag kind={finding.severity} /> : place ? <Tag kind="pass">clean</Tag> : <Tag kind="unknown" />}
      <div>
        {finding ? <FindingLink finding={finding} root="" anchored /> : <b>{headline}</b>}
        <small class="advice">{notesOn(host)}</small>
      </div>
    </div>
  );
}

/** A router's page has many hosts, and a summary of each that has a verdict. */
const summaryPath = (row: Row): string =>
  providerPath(row.provider) + (row.host && row.coverage.decided > 0 ? `#${targetSlug(row)}` : "");
