import type { Explanation } from "./errors/explain.ts";
import type { Unreadable } from "./paste/index.ts";
import type { RequestReport } from "./review.ts";

/** JSON lets through some characters that terminals and CI logs act on. Escaping them keeps the value. */
export function harmless(json: string): string {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(/[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]|#(?=#\w*\[)/gu, escaped);
}

const written = (value: unknown, indent: string) =>
  harmless(JSON.stringify(value, null, 2)).replaceAll("\n", `\n${indent}`);

/** The output of --json, in pieces: a long history can have more diagnostics than fit in memory as one string. */
export function* jsonPieces(
  reports: RequestReport[],
  unreadable: Unreadable[],
  strayError: Explanation | undefined,
): Generator<string> {
  const last = reports.findLast(({ error }) => error) ?? reports.at(-1);
  const head = {
    dialect: last?.dialect,
    model: last?.model,
    error: last?.error ?? strayError,
    requests: reports.map(({ request, where, dialect, model, error }) => ({ request, where, dialect, model, error })),
    unreadable: unreadable.map(({ where, cause }) => ({ where, cause })),
  };
  yield written(head, "").slice(0, -"\n}".length);
  for (const list of ["problems", "warnings", "repaired"] as const) {
    if (list === "repaired" && !last?.repaired) continue;
    let separator = "";
    yield `,\n  "${list}": [`;
    for (const { request, [list]: diagnostics = [] } of reports)
      for (const diagnostic of diagnostics) {
        yield `${separator}\n    ${written({ request, ...diagnostic }, "    ")}`;
        separator = ",";
      }
    yield separator ? "\n  ]" : "]";
  }
  yield "\n}\n";
}
