import manual from "../../../docs/method.md";
import type { ProbeText } from "../../schema/run.ts";
import type { Report } from "../model.ts";
import { slug } from "../paths.ts";
import { aboutSignatures } from "../wording.ts";
import { Page } from "./layout.tsx";
import { Heading, Prose, Verdict } from "./pieces.tsx";

export function MethodPage({ report }: { report: Report }) {
  return (
    <Page report={report} title="Method" description="How canary reaches a verdict." root="">
      {/* The build renders this from canary's own manual, so it holds no outside text. */}
      <div class="manual" dangerouslySetInnerHTML={{ __html: manual }} />
      {[...report.groups].map(([group, probes]) => (
        <>
          <Heading id={`group-${slug(group)}`}>Probes: {group}</Heading>
          {group === "signature" && <p>{aboutSignatures}</p>}
          {probes.map((probe) => (
            <Probe probe={probe} />
          ))}
        </>
      ))}
    </Page>
  );
}

function Probe({ probe }: { probe: ProbeText }) {
  const { id, requirement, method, outcomes } = probe;
  return (
    <article>
      <Heading id={`probe-${slug(id)}`} level="h3">
        {id}
      </Heading>
      <p>
        <Prose text={`${requirement} ${method}`} />
      </p>
      <dl class="outcomes">
        {Object.entries(outcomes).map(([outcome, { status, title }]) => (
          <>
            <dt>
              <Verdict of={{ status, outcome }} />
            </dt>
            <dd>
              <Prose text={title} />
            </dd>
          </>
        ))}
      </dl>
    </article>
  );
}
