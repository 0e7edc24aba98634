import { type ProbeText, statuses } from "../../results/run.ts";
import type { Report } from "../model.ts";
import { slug } from "../paths.ts";
import { legend } from "../wording.ts";
import { Mark, Page, Prose, Table, Verdict } from "./layout.tsx";

const lead = "A fail is a public accusation, so every probe is a small controlled experiment.";

const steps = {
  "Open.": "Get a real assistant turn, with its tool calls, from the endpoint.",
  "Change one thing.":
    "Replay that turn as received, unknown fields and ids included, with a single change. Tool results carry fresh, unguessable codes.",
  "Read the verdict off the codes.":
    "No model judges another. Formatting, letter case and order do not change the reading, and an answer cut short is no evidence.",
  "Run the control.":
    "When the change seems to break something, send the unchanged twin. If that fails too, the model is too weak for the test and the verdict is inconclusive.",
  "Name the cause only where it is shown.":
    "From outside, a model that ignores call ids looks the same as a server that drops them. A finding says so until a further check decides.",
  "Try the remedies.": "Each one that applies is sent to the same endpoint, and the finding says whether it worked.",
};

export function MethodPage({ report }: { report: Report }) {
  return (
    <Page report={report} title="Method" description={lead} root="">
      <h1>Method</h1>
      <p class="lead">{lead}</p>
      <ol class="steps">
        {Object.entries(steps).map(([name, text]) => (
          <li>
            <b>{name}</b> {text}
          </li>
        ))}
      </ol>
      <p>
        Models are noisy, so trials are repeated. At the default number of trials the decision rule is built so that a
        conforming endpoint gets a fail in at most 1 verdict in 200, and a guessing model a pass in at most 1 in 100.
      </p>

      <h2>Verdicts</h2>
      <Table head={["Status", "Meaning"]}>
        {statuses.map((status) => (
          <tr>
            <th scope="row" class="verdict">
              <Mark status={status} /> {status}
            </th>
            <td>{legend[status].meaning}</td>
          </tr>
        ))}
      </Table>
      <p>
        A check that measures nothing is never a fix or a change. The last real verdict stays, with its evidence and the
        date when it was last confirmed.
      </p>

      {[...report.groups].map(([group, probes]) => (
        <>
          <h2>Probes: {group}</h2>
          {probes.map(probe)}
        </>
      ))}
    </Page>
  );
}

function probe({ id, requirement, method, outcomes }: ProbeText) {
  return (
    <article id={`probe-${slug(id)}`}>
      <h3>{id}</h3>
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
