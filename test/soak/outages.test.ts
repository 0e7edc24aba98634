import { test } from "vitest";
import { expectOnlyErrors, forms, suite } from "../transport/outages.ts";

test.each(["a 400 in unknown words", "a notice under 200"])(
  "%s is an error from whichever request it begins",
  async (form) => {
    const usual = await suite(() => undefined);
    for (let start = 1; start <= usual.usage.requests; start++) await expectOnlyErrors(forms[form], start, usual);
  },
);
