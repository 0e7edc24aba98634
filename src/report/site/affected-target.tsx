// One target on a finding's page: the fault itself, what was sent and received, and how to see it again.

import type { Evidence, Result } from "../../schema/run.ts";
import type { DatedCase, Some } from "../cases.ts";
import { contrastOf, differenceOf, replyFacts, upstreamMessages } from "../evidence.ts";
import type { Report } from "../model.ts";
import { caseSlug, issueName, providerPath, reproPath } from "../paths.ts";
import { commandsFor, downloads } from "../repro.ts";
import * as say from "../wording.ts";
import { Pairs } from "./pairs.tsx";
import { Prose, Seen, Verdict } from "./pieces.tsx";

interface Props {
  report: Report;
  cases: Some<DatedCase>;
  blocked?: DatedCase[];
  open: boolean;
}

export function AffectedTarget({ report, cases: [first, ...more], blocked, open }: Props) {
  const { result } = first;
  const { evidence } = result;
  const contrast = contrastOf(result, report.probes.get(result.probe));
  return (
    <article id={caseSlug(result)}>
      <div class="heading">
        <h3>
          <a class="anchor" href={`#${caseSlug(result)}`}>
            {say.targetName(result)}
          </a>
        </h3>
        <Verdict of={result} />
      </div>
      <p>
        <Seen known={first} />
        <small>
          <a href={`../${providerPath(result.provider)}#${caseSlug(result)}`}>{say.caseName(result)}</a>.{" "}
          <Prose text={[say.datesText(first), say.servedText(result), say.adaptedText([first])].join(" ")} />
        </small>
      </p>
      {contrast && (
        <div class="contrast panels">
          <Panel label="Expected" text={contrast.expected} />
          <Panel label="Actual" text={contrast.actual} status={result.status} />
        </div>
      )}
      {open && evidence?.pairs && <Pairs pairs={evidence.pairs} />}
      {evidence && (
        <details open={open}>
          <summary>The trial and its control</summary>
          <Exchange result={result} evidence={evidence} />
        </details>
      )}
      {evidence && (
        <details open={open} class="reproduce">
          <summary>Reproduce it</summary>
          <Downloads result={result} />
          <pre>{commandsFor(report, result, "site")}</pre>
        </details>
      )}
      {more.length > 0 && (
        <details>
          <summary>Also seen in {say.caseList(more, 3)}</summary>
          {more.map((known) => (
            <div id={caseSlug(known.result)}>
              <p>
                <b>{say.caseName(known.result)}</b>, {say.readingText(known.result)}. <Seen known={known} />
                <small>{say.datesText(known)}</small>
              </p>
              <Downloads result={known.result} />
            </div>
          ))}
        </details>
      )}
      {blocked && <small class="blocked">It keeps these from a verdict: {say.caseList(blocked, Infinity)}.</small>}
    </article>
  );
}

function Panel({ label, text, status }: { label: string; text: string; status?: string }) {
  return (
    <div class="panel" data-status={status}>
      <small>
        <Prose text={label} />
      </small>
      <samp>{text || <i>(empty)</i>}</samp>
    </div>
  );
}

function Exchange({ result, evidence }: { result: Result; evidence: Evidence }) {
  const { trial, control } = evidence;
  const difference = differenceOf(evidence);
  return (
    <>
      {trial.sentTo && <small>Sent to {say.targetName(trial.sentTo)}</small>}
      <ol class="turns">
        {trial.outline.map(({ role, text }) => (
          <li>
            <span>{role}</span>
            <samp>{text}</samp>
          </li>
        ))}
      </ol>
      {upstreamMessages(trial).map(({ label, shown }) => (
        <Panel label={label} text={shown} />
      ))}
      <div class="panels">
        <Panel label={`Complete answer: ${replyFacts(trial, result)}`} text={trial.answer} />
        {control && <Panel label={`Answer to the control: ${replyFacts(control, result)}`} text={control.answer} />}
      </div>
      {difference?.length === 0 && <small>The control's request is the same as the trial's.</small>}
      {difference?.[0] && (
        <div class="panel difference">
          <small>From the control's request (-) to the trial's (+). Codes are fresh each time.</small>
          {difference.map(({ sign, text }) => (
            <samp data-sign={sign}>{sign + text}</samp>
          ))}
        </div>
      )}
    </>
  );
}

function Downloads({ result }: { result: Result }) {
  const files = result.evidence ? [...downloads(result), { name: issueName }] : [];
  return (
    <small class="downloads">
      {files.map(({ name }) => (
        <a href={`../${reproPath(result)}/${name}`} download>
          {name}
        </a>
      ))}
    </small>
  );
}
