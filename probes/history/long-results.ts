// Results of the kinds that gateways shorten, with a label in each place that some way of shortening removes.

import { label, newCode } from "../../src/kit.ts";

export const slots = {
  Amber: "the head of a log",
  Birch: "a debug line in its first quarter",
  Cedar: "its middle",
  Daisy: "a line that is not all ASCII, in its last quarter",
  Elder: "its tail",
  Fern: "a record amid a JSON list",
  Gorse: "the end of a long, nested JSON string",
  Hazel: "a comment in code",
  Iris: "the body of a function",
};
export type Values = Record<keyof typeof slots, string>;

/** At `size` 1 the three come to just under 6,000 tokens, most of them in the log, to meet a limit on one result too. */
export type Writer = (values: Values, size: number) => string;

const lines = (count: number, line: (at: number) => string): string[] =>
  Array.from({ length: Math.ceil(count) }, (_, at) => line(at));

export const log: Writer = ({ Amber, Birch, Cedar, Daisy, Elder }, size) => {
  // Lines come in runs, which tempts a gateway that removes repeats.
  const block = (from: number) =>
    lines(83 * size, (at) =>
      at % 6 > 1 ? "[INFO] the pump works and its flow is normal" : `[DEBUG] request ${from + at} ended with no errors`,
    );
  return [
    newCode(),
    `[INFO] ${label("Amber", Amber)}`,
    ...block(100),
    `[DEBUG] ${label("Birch", Birch)}`,
    ...block(300),
    `[INFO] ${label("Cedar", Cedar)}`,
    ...block(500),
    `[INFO] ✓ ${label("Daisy", Daisy)}`,
    ...block(700),
    `[INFO] ${label("Elder", Elder)}`,
  ].join("\n");
};

export const json: Writer = ({ Fern, Gorse }, size) => {
  const notes = lines(56 * size, () => "the parcel is on the shelf as before");
  const rows = notes
    .toSpliced(Math.floor(notes.length * 0.6), 0, label("Fern", Fern))
    .map((note, id) => ({ id, note }));
  const text = `${lines(20 * size, (at) => `Bay ${at} is in use.`).join(" ")} ${label("Gorse", Gorse)}`;
  return JSON.stringify({ code: newCode(), site: { yard: { plan: { text } } }, rows });
};

export const code: Writer = ({ Hazel, Iris }, size) => {
  const step = (at: number, comment = "keep the rows that are set", note = "done") =>
    `    def step_${at}(self, rows):
        # ${comment}
        for row in rows:
            if row:
                self.add(row, "${note}")
`;
  const steps = (from: number) => lines(8 * size, (at) => step(from + at));
  return [
    `import os\n\nCODE = "${newCode()}"\n\nclass Job:`,
    ...steps(100),
    step(1, label("Hazel", Hazel)),
    ...steps(200),
    step(2, undefined, label("Iris", Iris)),
    ...steps(300),
  ].join("\n");
};

/** The size at which no gateway shortens them. */
export const short = 0.02;
