// What was sent and what came back, at a glance.

import type { Evidence, Result, Status, Transcript } from "../../results/run.ts";
import { givenText, targetName } from "../wording.ts";
import { Mark } from "./layout.tsx";

export function Picture({ result, evidence }: { result: Result; evidence: Evidence }) {
  const { trial, pairs } = evidence;
  return (
    <figure>
      <figcaption>One trial on {targetName(result)}</figcaption>
      <ol class="turns">
        {trial.outline.map(({ role, text }) => (
          <li class={role}>
            <span>{role}</span>
            <samp>{text}</samp>
          </li>
        ))}
      </ol>
      <Replies status={result.status} evidence={evidence} />
      {pairs && <Pairs pairs={pairs} />}
    </figure>
  );
}

export function Replies({ status, evidence: { trial, control, pairs } }: { status: Status; evidence: Evidence }) {
  const reply = (label: string, transcript: Transcript) => (
    <div class="reply" data-status={transcript === trial ? status : undefined}>
      <small>
        {label}, HTTP {transcript.status}
      </small>
      <samp>{transcript.answer || <i>(empty)</i>}</samp>
      {pairs && <small>{givenText(transcript)}</small>}
    </div>
  );
  return (
    <div class="replies">
      {reply("Complete answer", trial)}
      {control && reply("Answer to the unchanged twin", control)}
    </div>
  );
}

const ordinal = (position: number) => `${position + 1}${["st", "nd", "rd"][position] ?? "th"}`;

/** A line follows each code from the call it answered to the key it was reported under. Right pairs do not cross. */
function Pairs({ pairs }: { pairs: NonNullable<Evidence["pairs"]> }) {
  const lines = pairs.flatMap(({ sent }, from) =>
    pairs.flatMap(({ answered }, to) => (answered?.toLowerCase() === sent.toLowerCase() ? [{ from, to }] : [])),
  );
  return (
    <div class="pairs">
      <small>Sent, each under its own call</small>
      <small>Reported by the model</small>
      <ul>
        {pairs.map(({ key, sent, position }) => (
          <li>
            <span>
              {key} <code>{sent}</code>
            </span>
            <small>sent {ordinal(position)}</small>
          </li>
        ))}
      </ul>
      <svg viewBox={`0 0 100 ${pairs.length * 10}`} preserveAspectRatio="none" aria-hidden="true">
        {lines.map(({ from, to }) => (
          <path
            class={from === to ? undefined : "crossed"}
            d={`M0 ${from * 10 + 5}C50 ${from * 10 + 5} 50 ${to * 10 + 5} 100 ${to * 10 + 5}`}
          />
        ))}
      </svg>
      <ul>
        {pairs.map(({ key, answered }, index) => {
          const right = lines.some(({ from, to }) => from === index && to === index);
          return (
            <li>
              <span>
                {key} {answered !== null && <code>{answered}</code>}
              </span>
              <small>
                <Mark status={right ? "pass" : "fail"} /> {right ? "right" : answered === null ? "missing" : "wrong"}
              </small>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
