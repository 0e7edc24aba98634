import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { readJsonLines } from "../../src/results/read-lines.ts";
import { jsonLines } from "../../src/results/stored.ts";

const folder = mkdtempSync(join(tmpdir(), "canary-lines-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(text) {
  writeFileSync(join(folder, "file.json"), text);
  return readJsonLines(join(folder, "file.json"));
}

const written = (document) => [...jsonLines(document)].join("");
const sample = { version: 2, none: [], items: [{ text: "a\u2028b", list: [1] }, "é".repeat(70_000), 3], last: "[" };

test("what was written is read back, also with Windows line ends", async () => {
  expect(await read(written(sample))).toEqual(sample);
  expect(await read(written(sample).replaceAll("\n", "\r\n"))).toEqual(sample);
});

test("another layout is left to the ordinary parser", async () => {
  for (const indent of [0, 2, 4]) expect(await read(JSON.stringify(sample, null, indent))).toBeUndefined();
});

test("a damaged file is never read as anything but what JSON makes of it", async () => {
  const text = written({ ...sample, items: [{ a: [1] }, 2, 3] });
  const damage = fc.tuple(fc.nat(text.length), fc.nat(8), fc.constantFrom("", ",", "\n", "}", "\n  ]", "\n    4"));
  await fc.assert(
    fc.asyncProperty(damage, async ([at, cut, added]) => {
      const damaged = text.slice(0, at) + added + text.slice(at + cut);
      const value = await read(damaged);
      if (value) expect(value).toEqual(JSON.parse(damaged));
    }),
    { seed: 1, numRuns: 300 },
  );
});
