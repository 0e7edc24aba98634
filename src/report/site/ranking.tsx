import { providerPath, slug } from "../paths.ts";
import { coverageText, notesOn, type RankedHost, type Ranking } from "../ranking.ts";
import { hostName } from "../wording.ts";
import { FindingLink, Heading, Tag } from "./pieces.tsx";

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
              <a href={providerPath(host.row.provider)}>{hostName(host.row)}</a>
              {host.row.model !== model && <small class="id">{host.row.model}</small>}
            </div>
            <Answer host={host} />
          </li>
        ))}
      </ul>
    </>
  );
}

/** What is wrong with a host, the workaround, and how much was measured when. */
function Answer({ host }: { host: RankedHost }) {
  const { row, place, headline } = host;
  const [finding] = row.findings;
  return (
    <div class="labelled">
      {finding ? <Tag kind={finding.severity} /> : place ? <Tag kind="pass">clean</Tag> : <Tag kind="unknown" />}
      <div>
        {finding ? <FindingLink finding={finding} root="" anchored /> : <b>{headline}</b>}
        <small>
          {notesOn(host)} {coverageText(row.coverage)}
        </small>
      </div>
    </div>
  );
}
