import type { Change } from "../../results/changes.ts";
import { providerPath } from "../paths.ts";
import { caseName, changeKind, readingText } from "../wording.ts";
import { Day, Table, Verdict } from "./layout.tsx";

/** `linked` names each change's provider, for the front page. */
export function Timeline({ changes, linked }: { changes: Change[]; linked?: boolean }) {
  return (
    <Table head={["When", "What", "Verdict"]}>
      {changes.map((change) => (
        <tr>
          <td>
            <Day time={change.at} /> <b>{changeKind(change)}</b>
          </td>
          <td>
            {caseName(change)}
            <small>
              {linked && <a href={`${providerPath(change.provider)}#timeline`}>{change.provider}</a>} {change.model}
            </small>
          </td>
          <td>
            <Verdict of={change.to} />
            {change.from && <small>was {readingText(change.from)}</small>}
          </td>
        </tr>
      ))}
    </Table>
  );
}
