import type { Evidence } from "../../schema/run.ts";
import { Mark } from "./pieces.tsx";

const ordinal = (position: number) => `${position + 1}${["st", "nd", "rd"][position] ?? "th"}`;

/** A line follows each code from the call it answered to the key it was reported under. Right pairs do not cross. */
export function Pairs({ pairs }: { pairs: NonNullable<Evidence["pairs"]> }) {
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
