import { groupsOf } from "../cases.ts";
import { type Event, eventPath } from "../events.ts";
import { providerPath } from "../paths.ts";
import { changeKinds, firstFew, hostName, readingText } from "../wording.ts";
import { Day, Prose, Table } from "./pieces.tsx";

export function Timeline({ events, root }: { events: Event[]; root: string }) {
  return (
    <Table head={["When", "What", "Where"]}>
      {events.map((event) => {
        const { from, to } = event.changes[0];
        return (
          <tr>
            <td>
              <Day time={event.at} /> <b class={event.kind}>{changeKinds[event.kind]}</b>
            </td>
            <td>
              <a class="title" href={root + eventPath(event)}>
                <Prose text={event.title} />
              </a>
              <small>
                Now {readingText(to)}
                {from && `; was ${readingText(from)}`}
              </small>
            </td>
            <td>
              {groupsOf(event.changes, hostName).map((changes) => (
                <div>
                  <a href={`${root}${providerPath(changes[0].provider)}#timeline`}>{hostName(changes[0])}</a>{" "}
                  <span class="id">{firstFew([...new Set(changes.map(({ model }) => model))], 4)}</span>
                </div>
              ))}
            </td>
          </tr>
        );
      })}
    </Table>
  );
}
