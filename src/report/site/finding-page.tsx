import { groupBy } from "../../group.ts";
import { targetKey } from "../../results/history.ts";
import { type DatedCase, groupsOf, type Some } from "../cases.ts";
import { defectText, type Ending } from "../findings.ts";
import type { Report, ReportedFinding } from "../model.ts";
import { caseSlug, findingPath, providerPath, slug } from "../paths.ts";
import * as say from "../wording.ts";
import { workaroundsFor } from "../workarounds.ts";
import { AffectedTarget } from "./affected-target.tsx";
import { OneByOne, Page } from "./layout.tsx";
import { Heading, Mark, Prose, Section, Tag } from "./pieces.tsx";

export function FindingPage({ report, finding }: { report: Report; finding: ReportedFinding }) {
  const { defect, title, affected } = finding;
  const probes = [...new Set(finding.cases.flatMap(({ result }) => report.probes.get(result.probe) ?? []))];
  const blocked = groupBy(finding.blocked, ({ result }) => targetKey(result));
  const endings = report.endings.get(defect.id) ?? [];
  const ended = new Set(endings.map(({ cases }) => targetKey(cases[0].result)));
  const description = `${say.affectedText(finding)}. ${defect.impact}`;
  return (
    <Page report={report} title={title} description={description} root="../" markdown={findingPath(defect.id, "md")}>
      <p class="kicker">
        <Tag kind={finding.severity} /> {defect.id}
      </p>
      <h1>
        <Prose text={title} />
      </h1>
      <p>
        <Prose text={defect.impact} />
      </p>
      {probes.some(({ group }) => group === "signature") && <p class="muted">{say.aboutSignatures}</p>}
      <dl class="facts">
        <dt>Affected</dt>
        <dd>{say.affectedText(finding)}</dd>
        <dt>When</dt>
        <dd>
          <Prose text={say.datesText(finding)} />
        </dd>
      </dl>

      <Section id="cause" title="Cause" items={say.causesOf(finding)}>
        {(causes) =>
          causes.map(({ cause, hosts }) => (
            <p>
              <Prose text={cause} />
              <small>{hosts}</small>
            </p>
          ))
        }
      </Section>
      <Remedies finding={finding} />

      <Heading id="evidence">Evidence</Heading>
      <OneByOne
        items={affected}
        each={(cases) => (
          <AffectedTarget
            report={report}
            cases={cases}
            blocked={blocked.get(targetKey(cases[0].result))}
            open={cases === affected[0]}
          />
        )}
      />

      <Endings report={report} endings={endings} />
      <OtherTargets
        clean={finding.clean.filter(([{ result }]) => !ended.has(targetKey(result)))}
        untested={finding.untested}
      />

      <Heading id="method">What was measured</Heading>
      {probes.map(({ id, requirement, method }) => (
        <p>
          <a href={`../method.html#probe-${slug(id)}`}>{id}</a>: <Prose text={`${requirement} ${method}`} />
        </p>
      ))}
      <Section id="sources" title="Sources" items={(defect.references ?? []).filter(({ url }) => /^https:/.test(url))}>
        {(references) => (
          <ul class="sources">
            {references.map(({ title, url }) => (
              <li>
                <a href={url}>{title}</a>
              </li>
            ))}
          </ul>
        )}
      </Section>
      <p>
        This finding is also available as <a href={`../${findingPath(defect.id, "md")}`}>Markdown</a> and as{" "}
        <a href={`../${findingPath(defect.id, "json")}`}>JSON</a>, which <code>canary replay</code> reads too.
      </p>
    </Page>
  );
}

/** For a link that outlives the finding. */
export function ClosedFindingPage({ report, defect }: { report: Report; defect: string }) {
  const { title, impact } = defectText(defect, report);
  const endings = report.endings.get(defect) ?? [];
  const closing = say.closingText(endings);
  return (
    <Page
      report={report}
      title={`${closing}: ${title}`}
      description={impact}
      root="../"
      markdown={findingPath(defect, "md")}
    >
      <p class="kicker">Past finding: {defect}</p>
      <h1>
        {closing}: <Prose text={title} />
      </h1>
      <p>No target in these reports shows this defect now.</p>
      <p class="muted">
        <Prose text={impact} />
      </p>
      <Endings report={report} endings={endings} />
    </Page>
  );
}

function Remedies({ finding }: { finding: ReportedFinding }) {
  const workarounds = workaroundsFor(finding);
  const { remedy } = finding.defect;
  if (workarounds.length === 0 && !remedy) return null;
  return (
    <>
      <Heading id="remedies">Remedies</Heading>
      {workarounds.map(({ id, advice, rate, dependable, record }) => (
        <p class="remedy">
          <Mark status={dependable ? "pass" : rate > 0 ? "warn" : "fail"} />
          <span>
            <Prose text={advice} /> <code>{id}</code>
            <small>{record}</small>
          </span>
        </p>
      ))}
      {remedy && (
        <p class="owner">
          <b>For the owner:</b> <Prose text={remedy} />
        </p>
      )}
    </>
  );
}

/** Each keeps the anchors of its cases, so that an old link lands on its own provider. */
function Endings({ report, endings }: { report: Report; endings: Ending[] }) {
  return (
    <Section id="ended" title="No longer seen on" items={endings}>
      {() =>
        endings.map((ending) => {
          const [{ result }] = ending.cases;
          const name = say.targetName(result);
          return (
            <p class="ending">
              {ending.cases.map((known) => (
                <span id={caseSlug(known.result)} />
              ))}
              {report.providers.has(result.provider) ? (
                <a href={`../${providerPath(result.provider)}`}>{name}</a>
              ) : (
                name
              )}
              : {say.endingText(ending)}
            </p>
          );
        })
      }
    </Section>
  );
}

function OtherTargets({ clean, untested }: Pick<ReportedFinding, "clean" | "untested">) {
  const link = ([{ result, old, lastConfirmed }]: Some<DatedCase>, isFirst: boolean) => (
    <>
      {!isFirst && ", "}
      <a href={`../${providerPath(result.provider)}#${caseSlug(result)}`}>{say.targetName(result)}</a>
      {old && <Prose text={` (old: ${say.day(lastConfirmed)})`} />}
    </>
  );
  const links = (targets: Some<DatedCase>[]) => (
    <OneByOne items={targets} each={(target) => link(target, target === targets[0])} />
  );
  const reasonOf = ([{ result }]: Some<DatedCase>) =>
    result.defect ? "Another defect is in the way." : say.gapReason(result);
  return (
    <>
      <Section id="clean" title="Tested and not affected" items={clean}>
        {() => <p class="names">{links(clean)}</p>}
      </Section>
      <Section id="untested" title="Could not be tested" items={groupsOf(untested, reasonOf)}>
        {(groups) =>
          groups.map((alike) => (
            <p class="names">
              {reasonOf(alike[0])} {links(alike)}
            </p>
          ))
        }
      </Section>
    </>
  );
}
